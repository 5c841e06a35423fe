//go:build linux

package hackrf

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"go.uber.org/goleak"

	"github.com/dot11a/dot11a/internal/hackrfrig"
	"github.com/dot11a/dot11a/internal/sdrtest"
	"github.com/dot11a/dot11a/sdr"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

var (
	channel36 = Config{Tuning: sdr.Tuning{Frequency: 5180e6}}
	fixedGain = RxConfig{Config: channel36, Gains: new(DefaultGains())}
)

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func open(t testing.TB, radio *hackrfrig.Radio) *Device {
	t.Helper()
	d, err := Open(radio.Serial)
	check(t, err)
	d.stallTicks.Store(40 * stallTicks) // a stepped radio waits for the test, however slow
	t.Cleanup(func() { _ = d.Close() })
	return d
}

func receive(t testing.TB, d *Device, c RxConfig) *Source {
	t.Helper()
	s, err := d.Receive(c)
	check(t, err)
	t.Cleanup(func() { _ = s.Close() })
	return s
}

func transmit(t testing.TB, d *Device, c TxConfig) *Sink {
	t.Helper()
	s, err := d.Transmit(c)
	check(t, err)
	return s
}

// send transmits one write.
func send(t testing.TB, d *Device, c TxConfig, samples []complex64) {
	t.Helper()
	s := transmit(t, d, c)
	_, err := s.Write(samples)
	check(t, errors.Join(err, s.Close()))
}

func TestContract(t *testing.T) {
	sdrtest.Run(t, func(t *testing.T) sdrtest.Link {
		rig := hackrfrig.New(t)
		tx, rx := open(t, rig.Plug(hackrfrig.Options{})), open(t, rig.Plug(hackrfrig.Options{}))
		return sdrtest.Link{
			Sink:    transmit(t, tx, TxConfig{Config: channel36}),
			Source:  func() sdr.Source { return receive(t, rx, fixedGain) },
			Endless: true,
		}
	})
}

func TestListAndOpenExplainEachProblem(t *testing.T) {
	rig := hackrfrig.New(t)
	if infos, err := List(); len(infos) != 0 || err != nil {
		t.Errorf("an empty bus lists %v, %v", infos, err)
	}
	good, busy := rig.Plug(hackrfrig.Options{}), rig.Plug(hackrfrig.Options{})
	old, forbidden := rig.Plug(hackrfrig.Options{OldFirmware: true}), rig.Plug(hackrfrig.Options{Forbidden: true})
	receive(t, open(t, busy), fixedGain)

	infos, err := List()
	check(t, err)
	if want := (Info{Serial: good.Serial, Board: "HackRF One", Firmware: "2022.09.1"}); len(infos) != 4 || infos[0] != want {
		t.Fatalf("listed %+v", infos)
	}
	for i, c := range []struct {
		radio  *hackrfrig.Radio
		err    error
		advice string
	}{{busy, ErrBusy, "close the program"}, {old, ErrOldFirmware, "hackrf_spiflash"}, {forbidden, ErrPermission, "plugdev"}} {
		_, err := Open(c.radio.Serial)
		if !errors.Is(err, c.err) || !errors.Is(infos[i+1].Problem, c.err) || !strings.Contains(err.Error(), c.advice) {
			t.Errorf("want %q, but Open gave %q and List %q", c.err, err, infos[i+1].Problem)
		}
	}
	if busy.State().Mode != hackrfrig.Receiving || good.State().Claimed || old.State().Claimed {
		t.Error("listing disturbed a radio, or kept one")
	}
}

func TestOldLibraryIsRefused(t *testing.T) {
	hackrfrig.New(t)
	name := filepath.Join(t.TempDir(), "libold.so")
	cc := exec.Command("cc", "-shared", "-fPIC", "-o", name, "-x", "c", "-")
	cc.Stdin = strings.NewReader("int hackrf_init(void) { return 0; }")
	check(t, cc.Run())
	if _, err := openLibrary(name); !errors.Is(err, errOldLibrary) {
		t.Errorf("got %v", err)
	}
}

func TestSettingsReachTheRadio(t *testing.T) {
	radio := hackrfrig.New(t).Plug(hackrfrig.Options{})
	d := open(t, radio)
	narrow := Config{Tuning: sdr.Tuning{Frequency: 5860e6, Width: 10}, PPM: 20, Amp: true, BiasTee: true}
	s := receive(t, d, RxConfig{Config: narrow, Gains: &Gains{24, 30}})
	if got := s.SegmentAt(0); got.GainDB != 65 || got.Frequency != 5860e6 || s.Info().SampleRate != 10e6 {
		t.Errorf("the first segment is %+v", got)
	}
	check(t, s.Close())
	send(t, d, TxConfig{Config: channel36, Gain: 9}, []complex64{1})

	want := []hackrfrig.Settings{
		{Mode: hackrfrig.Receiving, Frequency: 5859882802, SampleRate: 9999800, Filter: 10e6, LNA: 24, VGA: 30, Amp: true, BiasTee: true},
		{Mode: hackrfrig.Transmitting, Frequency: 5180e6, SampleRate: 20e6, Filter: 20e6, LNA: 24, VGA: 30, TxGain: 9},
	}
	if got := radio.State().Starts; !slices.Equal(got, want) {
		t.Errorf("started with\n%+v, want\n%+v", got, want)
	}
}

// Old firmware clears the amplifier and bias tee at a stop, and new firmware
// keeps what any program last set.
func TestAmpAndBiasTeeAreWrittenBeforeEveryStart(t *testing.T) {
	rig := hackrfrig.New(t)
	for _, remembers := range []bool{false, true} {
		radio := rig.Plug(hackrfrig.Options{Remembers: remembers})
		d := open(t, radio)
		for i, on := range []bool{false, true, true, false} {
			c := channel36
			c.Amp, c.BiasTee = on, on
			if i%2 == 0 {
				send(t, d, TxConfig{Config: c}, []complex64{1})
			} else {
				check(t, receive(t, d, RxConfig{Config: c}).Close())
			}
			if s := radio.State().Starts[i]; s.Amp != on || s.BiasTee != on {
				t.Errorf("remembers %t, start %d: %+v", remembers, i, s)
			}
		}
	}
}

func TestRefusedStartsDoNotReachTheRadio(t *testing.T) {
	radio := hackrfrig.New(t).Plug(hackrfrig.Options{Stepped: true})
	d := open(t, radio)
	silent := func(what string, try func() error) {
		before := len(radio.State().Requests)
		if err := try(); err == nil || len(radio.State().Requests) != before {
			t.Errorf("%s: error %v, requests %v", what, err, radio.State().Requests[before:])
		}
	}
	silent("no frequency", func() error { _, err := d.Transmit(TxConfig{}); return err })
	silent("a bad gain", func() error { _, err := d.Receive(RxConfig{Config: channel36, Gains: &Gains{LNA: 9}}); return err })
	receive(t, d, fixedGain)
	// libhackrf would refuse this too, but only after switching to transmit.
	silent("transmit while receiving", func() error { _, err := d.Transmit(TxConfig{Config: channel36}); return err })
	check(t, errors.Join(d.Close(), d.Close()))
	silent("after Close", func() error { _, err := d.Receive(fixedGain); return err })
	if s := radio.State(); s.Mode != hackrfrig.Off || s.Claimed {
		t.Errorf("after Close: %+v", s)
	}
}

// libhackrf calls a USB failure while setting a gain a bad argument.
func TestFailedSettingKeepsTheRadioOff(t *testing.T) {
	radio := hackrfrig.New(t).Plug(hackrfrig.Options{})
	d := open(t, radio)
	for _, request := range []int{hackrfrig.RequestTxGain, hackrfrig.RequestAmp, hackrfrig.RequestFrequency} {
		radio.Refuse(request)
		_, err := d.Transmit(TxConfig{Config: channel36})
		if !errors.Is(err, ErrDisconnected) || strings.Contains(err.Error(), "invalid") || len(radio.State().Starts) > 0 {
			t.Errorf("request %d refused: %v", request, err)
		}
	}
}

func TestFailedStartReleasesTheRadio(t *testing.T) {
	radio := hackrfrig.New(t).Plug(hackrfrig.Options{})
	d := open(t, radio)
	radio.Refuse(hackrfrig.RequestMode)
	s := transmit(t, d, TxConfig{Config: channel36})
	_, err := s.Write([]complex64{1})
	if err = errors.Join(err, s.Close()); !errors.Is(err, ErrDisconnected) || radio.State().Claimed {
		t.Errorf("error %v, claimed %t", err, radio.State().Claimed)
	}
	if _, err := d.Receive(fixedGain); !errors.Is(err, ErrDisconnected) {
		t.Errorf("a later Receive gave %v", err)
	}
}

func entries(t *testing.T, dir string) int {
	list, err := os.ReadDir(dir)
	check(t, err)
	return len(list)
}

func TestSwitchingLeaksNothing(t *testing.T) {
	rig := hackrfrig.New(t)
	radio := rig.Plug(hackrfrig.Options{Stepped: true, Replay: []byte{1, 2}})
	d := open(t, radio)
	usage := func(switches int) (objects, files, threads int, heap uint64) {
		for range switches / 2 {
			s, err := d.Receive(fixedGain)
			check(t, err)
			radio.Step(1)
			_, err = s.Read(make([]complex64, 10))
			check(t, errors.Join(err, s.Close()))
			send(t, d, TxConfig{Config: channel36}, []complex64{1})
		}
		runtime.GC()
		runtime.GC() // which empties the pool of rings
		var m runtime.MemStats
		runtime.ReadMemStats(&m)
		return rig.LiveObjects(), entries(t, "/proc/self/fd"), entries(t, "/proc/self/task"), m.HeapAlloc
	}
	objects, files, threads, heap := usage(10)
	running := goleak.IgnoreCurrent()
	objects2, files2, threads2, heap2 := usage(200)
	if objects2 != objects || files2 > files || threads2 > threads+10 || heap2 > heap+4<<20 {
		t.Errorf("USB objects %d to %d, files %d to %d, threads %d to %d, heap %d to %d", objects, objects2, files, files2, threads, threads2, heap, heap2)
	}
	goleak.VerifyNone(t, running)
	for id := range streams.Range {
		t.Errorf("stream %v is still registered", id)
	}
	// A short transmit buffer would have shrunk a transfer for receiving too.
	if s := radio.State(); len(s.Starts) != 210 || !slices.Equal(s.Lengths, []int{bufferBytes, 32768}) {
		t.Errorf("%d starts, with transfers of %v bytes", len(s.Starts), s.Lengths)
	}
	if check(t, d.Close()); rig.LiveObjects() != 0 {
		t.Errorf("%d USB objects outlive the device", rig.LiveObjects())
	}
}

// purego can make 2000 callbacks in the life of a process.
func TestCallbacksAreMadeOnce(t *testing.T) {
	if first := callbacks(); first != callbacks() {
		t.Error("each stream makes new callbacks")
	}
}
