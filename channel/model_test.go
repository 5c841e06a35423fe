package channel

import (
	"bytes"
	"math"
	"math/cmplx"
	"os"
	"reflect"
	"strings"
	"testing"
)

func load(t testing.TB, name string) *Model {
	t.Helper()
	m, err := Load(name)
	if err != nil {
		t.Fatal(err)
	}
	return m
}

func near(t *testing.T, what string, got, want, tolerance float64) {
	t.Helper()
	if !(math.Abs(got-want) <= tolerance) {
		t.Errorf("%s = %.5g, want %.5g ± %.2g", what, got, want, tolerance)
	}
}

// delaySpreads are worked out from the published tables, in ns.
var delaySpreads = map[string]float64{
	"awgn": 0, "exp-0": 0, "exp-25": 21.3, "exp-50": 47.9, "EXP-150": 149.0,
	"hiperlan-a": 49.95, "hiperlan-b": 99.00, "hiperlan-c": 148.92, "hiperlan-d": 138.52, "hiperlan-e": 248.11,
	"tgn-a": 0, "tgn-b": 15.65, "tgn-c": 33.44, "tgn-d": 50.16, "tgn-e": 98.98, "tgn-f": 148.80,
	"v2v-rural-los": 29.1, "v2v-urban-los": 75.1, "v2v-urban-nlos": 181.9, "v2v-highway-los": 59.4, "v2v-highway-nlos": 223.0,
}

func TestNamedModels(t *testing.T) {
	for name, want := range delaySpreads {
		near(t, name, load(t, name).RMSDelayNs(), want, 0.06)
	}
	for _, name := range Names() {
		if _, ok := delaySpreads[name]; !ok || load(t, name).Name != name {
			t.Errorf("%s is untested, or misnamed", name)
		}
	}
}

func TestVersion1FileStillOpens(t *testing.T) {
	m := load(t, "testdata/version1.json")
	states := m.Markov.States
	if tap := states[0].Model.Taps[0]; *tap.KdB != 6 || tap.Spectrum != Bell || states[1].Model.StateSpace.A[0][0] != 0.3+0.4i {
		t.Errorf("read %+v and %+v", tap, states[1].Model.StateSpace)
	}
	var text bytes.Buffer
	if err := m.Write(&text); err != nil {
		t.Fatal(err)
	}
	again, err := Read(strings.NewReader("\ufeff" + strings.ReplaceAll(text.String(), "\n", "\r\n")))
	if err != nil || !reflect.DeepEqual(again, m) {
		t.Errorf("it does not survive a BOM and CRLF: %v\n%s", err, &text)
	}
}

var badFiles = map[string]string{
	``:                       "not JSON",
	"{\n\"version\": 1,\n}":  "line 3",
	`{"taps":[{}]}`:          "version: missing",
	`{"version":2,"new":1}`:  "version: 2",
	`{"version":1}`:          "exactly one",
	`{"version":1,"tap":[]}`: `"tap"`,

	`{"version":1,"taps":[{},{"delay_ns":-1}]}`:                  "taps[1].delay_ns",
	`{"version":1,"taps":[{"delay_ns":1e9}]}`:                    "taps[0].delay_ns",
	`{"version":1,"taps":[{"power_db":"loud"}]}`:                 "taps.power_db",
	`{"version":1,"taps":[{},{"power_db": null}]}`:               "power_db: found null",
	`{"version":1,"state_space":{"d":[1,null]}}`:                 "[re, im]",
	`{"version":1,"taps":[{"spectrum":"round"}]}`:                "taps[0].spectrum",
	`{"version":1,"taps":[{"doppler_hz":-5}]}`:                   "taps[0].doppler_hz",
	`{"version":1,"taps":[{"phase_deg":5}]}`:                     "taps[0].k_db",
	`{"version":1,"state_space":{"a":[[[1,0]]],"b":[]}}`:         "state_space.b",
	`{"version":1,"state_space":{"d":1}}`:                        "[re, im]",
	`{"version":1,"state_space":{"d":[1,0]}}`:                    "state_space.sample_rate_hz",
	`{"version":1,"markov":{"states":[{}],"transitions":[[1]]}}`: "markov.states[0].model",

	`{"version":1,"state_space":{"sample_rate_hz":2e7,"a":[[[9,0]]],"b":[[1,0]],"c":[[1,0]]}}`:        "unstable",
	`{"version":1,"state_space":{"sample_rate_hz":2e7,"a":[[[0,1]]],"b":[[1,0]],"c":[[1,0]]}}`:        "unstable",
	`{"version":1,"markov":{"step_s":1,"states":[{"model":{"taps":[{}]}}],"transitions":[[0.5]]}}`:    "markov.transitions[0]",
	`{"version":1,"markov":{"states":[{"model":{"taps":[{"k_db":999}]}}],"transitions":[[1]]}}`:       "markov.states[0].model.taps[0].k_db",
	`{"version":1,"markov":{"step_s":0,"states":[{"model":{"taps":[{}]}}],"transitions":[[1]]}}`:      "markov.step_s",
	`{"version":1,"taps":[{"fixed":true,"phase_deg":0},{"fixed":true,"phase_deg":180,"delay_ns":0}]}`: "cancel",
}

func TestErrorsNameTheField(t *testing.T) {
	for text, want := range badFiles {
		m, err := Read(strings.NewReader(text))
		if err == nil {
			_, err = NewFading(m, 20, 1)
		}
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: error %v, want one with %q", text, err, want)
		}
	}
	for name, want := range map[string]string{"tgn-g": "tgn-f", "exp--5": "delay spread", "exp-nan": "delay spread"} {
		if _, err := Load(name); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: error %v, want one with %q", name, err, want)
		}
	}
}

func FuzzRead(f *testing.F) {
	sample, err := os.ReadFile("testdata/version1.json")
	if err != nil {
		f.Fatal(err)
	}
	f.Add(string(sample))
	for text := range badFiles {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		m, err := Read(strings.NewReader(text))
		if err != nil {
			return
		}
		s, err := New(Config{Model: m})
		if err != nil {
			return
		}
		for _, y := range s.Flush(s.Process(nil, []complex64{1, 1i})) {
			if !(cmplx.Abs(complex128(y)) < math.Inf(1)) || math.IsNaN(m.RMSDelayNs()) {
				t.Fatalf("output %v, delay spread %g", y, m.RMSDelayNs())
			}
		}
	})
}

func TestWithDoppler(t *testing.T) {
	highway := load(t, "v2v-highway-los")
	if taps := highway.WithDoppler(443).Taps; taps[2].DopplerHz != -246 || taps[0].DopplerHz != 0 || highway.DopplerHz() != 886 {
		t.Errorf("half the speed gives %+v", taps)
	}
	if m := load(t, "testdata/version1.json"); m.WithDoppler(0).DopplerHz() != 0 || m.DopplerHz() == 0 {
		t.Error("stopping a Markov model fails, or changes the original")
	}
}
