package link

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/dot11a/dot11a/channel"
	"github.com/dot11a/dot11a/phy"
)

// Limits on Settings.
const (
	MaxSNRs   = 2000
	MaxFrames = 1e12
	MaxGap    = 100_000
)

// Settings is all that a result depends on.
type Settings struct {
	RatesMbps []float64 `json:"rates_mbps"` // as the width names them; empty means all
	// SNRs are in dB. Empty gives each rate a range of its own, which starts just
	// under what it needs in AWGN.
	SNRs   []float64 `json:"snr_db"`
	Length int       `json:"length"` // bytes, with the FCS
	Width  phy.Width `json:"width_mhz"`

	Model    *channel.Model   `json:"model"` // nil means AWGN
	FrontEnd channel.FrontEnd `json:"front_end"`
	// IntervalS, when positive, starts frame i at i·IntervalS seconds into one
	// continuous fading process. Otherwise each frame has a fresh draw.
	IntervalS float64 `json:"interval_s"`
	// Gap, when set, puts another frame this many samples before each frame and
	// after it. Otherwise each frame is alone in noise.
	Gap *int `json:"gap"`

	// Ideal picks the ideal receiver, which sees the fading and the noise alone.
	// The real one has the other two settings.
	Ideal        bool `json:"ideal"`
	LeastSquares bool `json:"least_squares"`
	NoRepair     bool `json:"no_repair"`

	// A point ends at Frames frames or, if Errors is positive, at that many frame
	// errors. A curve ends at its first point with a PER under Floor.
	Frames int64   `json:"frames"`
	Errors int64   `json:"errors"`
	Floor  float64 `json:"floor"`

	Seed uint64 `json:"seed"`
}

// Validate returns an error that names the first setting that is wrong.
func (s Settings) Validate() error {
	for _, snr := range s.SNRs {
		if !(snr >= -100 && snr <= 300) {
			return fmt.Errorf("snr: %g dB is outside -100 to 300", snr)
		}
	}
	switch {
	case len(s.SNRs) > MaxSNRs:
		return fmt.Errorf("snr: %d values, and the limit is %d", len(s.SNRs), MaxSNRs)
	case s.Errors < 0 || s.Errors > MaxFrames:
		return fmt.Errorf("errors: %d is outside 0 to %g", s.Errors, float64(MaxFrames))
	case !(s.Floor >= 0 && s.Floor < 1):
		return fmt.Errorf("floor: %g is not a PER from 0 up to 1", s.Floor)
	case s.Frames < 1 || s.Frames > MaxFrames:
		return fmt.Errorf("frames: %d is outside 1 to %g", s.Frames, float64(MaxFrames))
	}
	if _, err := NewTrial(s); err != nil {
		return err
	}
	for _, mbps := range s.RatesMbps {
		if _, err := phy.ParseRate(mbps, s.Width); err != nil {
			return fmt.Errorf("rates: %w", err)
		}
	}
	return nil
}

// validateFrame checks what a single frame depends on, apart from the channel.
func (s Settings) validateFrame() error {
	switch {
	case s.Length < 5 || s.Length > phy.MaxLength:
		return fmt.Errorf("length: %d bytes is outside 5 to %d, which includes the FCS", s.Length, phy.MaxLength)
	case !(s.IntervalS >= 0 && s.IntervalS <= 60):
		return fmt.Errorf("interval: %g s is outside 0 to 60", s.IntervalS)
	case s.Gap != nil && (*s.Gap < 0 || *s.Gap > MaxGap):
		return fmt.Errorf("gap: %d samples is outside 0 to %d", *s.Gap, MaxGap)
	case s.Ideal && (s.LeastSquares || s.NoRepair):
		return errors.New("receiver: the ideal one has no estimator to choose and no repair to turn off")
	}
	return nil
}

// canonical returns the one spelling of valid settings that mean the same.
func (s Settings) canonical() Settings {
	s.Width = phy.Width(s.Width.SampleRate() / 1e6)
	if len(s.RatesMbps) == 0 {
		for _, r := range phy.Rates() {
			s.RatesMbps = append(s.RatesMbps, r.Mbps(s.Width))
		}
	}
	s.RatesMbps = slices.Compact(slices.Sorted(slices.Values(s.RatesMbps)))
	s.SNRs = slices.Compact(slices.Sorted(slices.Values(s.SNRs)))
	if s.Model == nil {
		s.Model, _ = channel.Load("awgn")
	}
	return s
}

// Difference names the settings in which s and other differ, and is empty if
// they mean the same.
func (s Settings) Difference(other Settings) string {
	fields := func(s Settings) (m map[string]json.RawMessage) {
		data, _ := json.Marshal(s.canonical())
		_ = json.Unmarshal(data, &m)
		return m
	}
	a, b := fields(s), fields(other)
	var differences []string
	for _, name := range slices.Sorted(maps.Keys(a)) {
		switch x, y := string(a[name]), string(b[name]); {
		case x == y:
		case len(x)+len(y) > 80:
			differences = append(differences, name)
		default:
			differences = append(differences, fmt.Sprintf("%s (%s against %s)", name, x, y))
		}
	}
	return strings.Join(differences, ", ")
}

// fades reports whether the channel is more than one steady path.
func (s Settings) fades() bool {
	return s.Model != nil && (len(s.Model.Taps) != 1 || !s.Model.Taps[0].Fixed)
}

// firstSNR is where a rate's own range starts: it loses nearly every frame of
// 1000 bytes there in AWGN.
var firstSNR = map[phy.Rate]float64{
	phy.Rate6: -3, phy.Rate9: 0, phy.Rate12: 0, phy.Rate18: 3,
	phy.Rate24: 5.5, phy.Rate36: 9, phy.Rate48: 13, phy.Rate54: 14.5,
}

// snrs returns the SNRs of a rate's curve.
func (s Settings) snrs(r phy.Rate) []float64 {
	if len(s.SNRs) > 0 {
		return s.SNRs
	}
	step, span := 0.5, 5.0
	if s.fades() {
		step, span = 2, 26
	}
	if s.Floor > 0 {
		span = 40
	}
	first := firstSNR[r]
	if s.Length < 300 {
		first -= 2
	}
	var snrs []float64
	for x := 0.0; x <= span; x += step {
		snrs = append(snrs, step*math.Floor(first/step)+x)
	}
	return snrs
}

// Shard is one of Count equal parts of a sweep: the frames whose index leaves
// the remainder Index. The zero value is the whole sweep.
type Shard struct {
	Index int `json:"index"`
	Count int `json:"count"`
}

// MaxShards is the most parts that a sweep can have.
const MaxShards = 100_000

// String returns "I/N".
func (s Shard) String() string { return fmt.Sprintf("%d/%d", s.Index, s.stride()) }

func (s Shard) stride() int64 { return int64(max(s.Count, 1)) }

// frames returns how many of the first n frames are the shard's.
func (s Shard) frames(n int64) int64 { return (n - int64(s.Index) + s.stride() - 1) / s.stride() }

func (s Shard) validate(settings Settings) error {
	switch {
	case s.Count < 0 || s.Count > MaxShards || s.Index < 0 || int64(s.Index) >= s.stride():
		return fmt.Errorf("shard: %d/%d is not one of at most %d parts", s.Index, s.Count, MaxShards)
	case s.Count > 1 && (settings.Errors > 0 || settings.Floor > 0):
		return errors.New("shard: a shard cannot know the others' errors, so it needs a fixed count of frames, with no stop on errors or at a floor")
	}
	return nil
}
