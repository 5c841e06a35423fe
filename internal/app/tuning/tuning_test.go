package tuning_test

import (
	"fmt"
	"testing"

	"github.com/dot11a/dot11a/internal/app/tuning"
)

func ExampleFlags_Tuning() {
	t, err := tuning.Flags{Width: 20, WiFiChannel: new(36)}.Tuning()
	fmt.Println(t.Frequency/1e6, err)
	// Output: 5180 <nil>
}

func TestHz(t *testing.T) {
	for text, want := range map[string]tuning.Hz{"20e6": 20e6, "30.72M": 30.72e6, "5.18GHz": 5.18e9, "-250k": -250e3, "40 MS/s": 40e6, "12": 12} {
		var got tuning.Hz
		if err := got.UnmarshalText([]byte(text)); err != nil || got != want {
			t.Errorf("%s gives %v, %v", text, got, err)
		}
	}
	for _, text := range []string{"", "M", "nan", "inf", "1e400", "5,18G", "1kM"} {
		if new(tuning.Hz).UnmarshalText([]byte(text)) == nil {
			t.Errorf("%q was accepted", text)
		}
	}
}
