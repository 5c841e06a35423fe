package air_test

import (
	"fmt"
	"reflect"
	"strings"
	"testing"

	"github.com/alecthomas/kong"

	"github.com/dot11a/dot11a/channel"
	"github.com/dot11a/dot11a/internal/app/air"
)

func parse(line string) (f air.Flags, c channel.Config, err error) {
	if _, err := kong.Must(&f).Parse(strings.Fields(line)); err != nil {
		return f, c, err
	}
	c, err = f.Config(20)
	return f, c, err
}

func ExampleFlags_Config() {
	_, c, err := parse("--channel=exp-100 --doppler=500 --front-end=hackrf --adc-bits=4")
	fmt.Println(c.Model.DopplerHz(), c.FrontEnd.CrystalPPM, c.FrontEnd.Bits, err)
	// Output: 500 40 4 <nil>
}

func TestEveryFlagReachesItsField(t *testing.T) {
	f, c, err := parse("--crystal-ppm=1 --carrier=2G --cfo=3k --clock-ppm=4 --random-sign --linewidth=5 --dc=0 --iq-gain=6 --iq-phase=7 " +
		"--tone=8 --tone-freq=9M --backoff=10 --smoothness=11 --adc-level=-12 --adc-bits=13")
	want := channel.FrontEnd{
		CrystalPPM: 1, CarrierHz: 2e9, CFOHz: 3e3, ClockPPM: 4, RandomSign: true, LinewidthHz: 5, DCdBc: new(0.0), IQGainDB: 6, IQPhaseDeg: 7,
		ToneDBc: new(8.0), ToneHz: 9e6, BackoffDB: new(10.0), Smoothness: 11, LevelDBFS: new(-12.0), Bits: 13,
	}
	if err != nil || !f.Given() || !reflect.DeepEqual(c.FrontEnd, want) {
		t.Errorf("%+v, %v", c.FrontEnd, err)
	}
	if f, _, err := parse(""); err != nil || f.Given() {
		t.Errorf("no flags: %+v, %v", f, err)
	}
}

func TestErrorsNameTheFlag(t *testing.T) {
	for _, line := range []string{"--channel=tgn-z", "--doppler=5", "--adc-bits=40", "--cfo=11M", "--dc=nan", "--tone=3", "--smoothness=2", "--carrier=5180"} {
		flag, _, _ := strings.Cut(line, "=")
		if _, _, err := parse(line); err == nil || !strings.Contains(err.Error(), flag) {
			t.Errorf("%s: error %v", line, err)
		}
	}
}
