package kernel

import (
	"strings"
	"testing"
)

// atEveryLevel runs a test at each level that this machine has.
func atEveryLevel(t *testing.T, test func(t *testing.T)) {
	t.Helper()
	for _, l := range Supported() {
		t.Run(l.String(), func(t *testing.T) {
			defer Use(l)()
			test(t)
		})
	}
}

func TestChoose(t *testing.T) {
	if l, err := choose("Portable"); l != Portable || err != nil {
		t.Errorf("choose(Portable) = %v, %v", l, err)
	}
	best, _ := choose("")
	l, err := choose("mmx")
	if l != best || err == nil || !strings.Contains(err.Error(), "portable") {
		t.Errorf("choose(mmx) = %v, %v; want %v and an error that lists the levels", l, err, best)
	}
}
