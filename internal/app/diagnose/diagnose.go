// Package diagnose says why a stream gave no good frame. Where a flag would mend
// it, the proof is that an excerpt decodes with that flag.
package diagnose

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/dot11a/dot11a/internal/app/cli"
	"github.com/dot11a/dot11a/internal/decibel"
	"github.com/dot11a/dot11a/internal/kernel"
	"github.com/dot11a/dot11a/phy"
)

// Tally counts the frames of a stream.
type Tally struct {
	ByStatus [phy.NotLegacy + 1]int64
	Repaired int64
	// Sums over the frames with a bad FCS.
	snr, needed float64
	tooShort    int64
}

// Add counts a frame.
func (t *Tally) Add(f *phy.Frame) {
	t.ByStatus[f.Status]++
	if f.Repaired {
		t.Repaired++
	}
	if f.Status == phy.BadFCS {
		// The SNR, in dB, at which an ideal receiver loses a tenth of its frames.
		needed := [...]float64{0, 2, 3, 5, 8, 12, 16, 17}[slices.Index(phy.Rates(), f.Rate)]
		t.snr, t.needed = t.snr+f.SNRdB, t.needed+needed
		if f.Length <= 4 {
			t.tooShort++
		}
	}
}

// Total returns the number of frames.
func (t *Tally) Total() (n int64) {
	for _, count := range t.ByStatus {
		n += count
	}
	return n
}

// Evidence is what is known of a stream, and of how it was read.
type Evidence struct {
	Probe *Probe // fed with the samples as the source gave them
	Tally Tally
	Stats phy.RxStats

	Radio      bool
	Datatype   string // as SigMF names it
	SampleRate float64
	RateGiven  bool // by a flag or by metadata
	Width      phy.Width
	SwapIQ     bool
	Offset     float64
	Frequency  float64 // 0 if unknown
}

// Explain returns at least one reason why no frame was good, the likeliest first.
func (e Evidence) Explain() []string {
	x := e.Probe.samples()
	switch {
	case len(x) == 0:
		return []string{"the input is empty"}
	case !slices.ContainsFunc(x, func(v complex64) bool { return v != x[0] }):
		return []string{"the input is silence, with every sample the same: check the radio's gain, and that the recording ran"}
	}
	asRead, advice := e.findReading(x)
	if advice != "" {
		return []string{advice}
	}
	s := survey(x)
	reasons := e.explainFrames(asRead)
	switch {
	case s.wild > 0.01:
		reasons = []string{fmt.Sprintf("%.0f%% of the values are not numbers or are absurdly large or small, so the format is likely wrong: pass another --format, such as cs16, cs8 or cu8", 100*s.wild)}
	case s.oneRail:
		reasons = []string{"I and Q are equal or one is empty, so the recording is real-valued: 802.11a needs a complex one"}
	case s.clipped > 0.02 && !s.tone:
		reasons = []string{fmt.Sprintf("%.0f%% of the large values are at the signal's limit, so it is clipping: %s", 100*s.clipped, e.gainAdvice("lower"))}
	case len(reasons) == 0:
		reasons = []string{e.explainNoFrames(s)}
	}
	if e.Frequency >= 2.4e9 && e.Frequency <= 2.5e9 {
		reasons = append(reasons, "at 2.4 GHz, beacons are usually 802.11b, which is not OFDM and is not decoded: try a 5 GHz channel such as 36")
	}
	return reasons
}

func (e Evidence) gainAdvice(verb string) string {
	if e.Radio {
		return verb + " --lna-gain and --vga-gain"
	}
	return verb + " the radio's gain and record again"
}

// explainFrames accounts for the frames that were found.
func (e Evidence) explainFrames(excerpt outcome) (reasons []string) {
	t := e.Tally
	bad, newer := t.ByStatus[phy.BadFCS], t.ByStatus[phy.NotLegacy]
	if newer > 0 {
		only := ""
		if bad == 0 {
			only = "only "
		}
		reasons = append(reasons, fmt.Sprintf("there are %s802.11n, ac or ax bursts (%d), whose data is not 802.11a and is not decoded", only, newer))
	}
	switch snr, needed := t.snr/float64(bad), t.needed/float64(bad); {
	case bad == 0:
	case t.tooShort == bad:
		reasons = append(reasons, "the frames are too short to hold an FCS")
	case 2*excerpt.cutShort > excerpt.clear:
		reasons = append(reasons, "the bursts end before the length that their SIGNAL field gives: the transmitter stops early, or the recording has parts cut out")
	case snr < needed+6:
		reasons = append(reasons, fmt.Sprintf("the frames are too weak: their SNR is %.1f dB, and their rate needs about %.0f dB, or more with multipath. Move closer, send at a lower rate, or %s", snr, needed, e.gainAdvice("raise")))
	default:
		reasons = append(reasons, fmt.Sprintf("the frames are strong (SNR %.1f dB) but fail their FCS: they were sent without a valid one, or are distorted (txrx measure shows how)", snr))
	}
	if t.ByStatus[phy.Truncated] > 0 && bad == 0 {
		reasons = append(reasons, "the input ends in the middle of a frame: record for longer")
	}
	return reasons
}

func (e Evidence) explainNoFrames(s signal) string {
	const shortestFrame = 480 // samples
	switch {
	case e.Stats.Samples < shortestFrame:
		return fmt.Sprintf("the input is shorter than any frame, which takes %d samples or more", shortestFrame)
	case s.tone:
		return fmt.Sprintf("the input is a steady tone at %+.2f MHz, with no frames", s.toneAt*e.SampleRate/1e6)
	case !strings.HasPrefix(e.Datatype, "cf") && s.peakCounts(e.Datatype) <= 2:
		return "the input is near silence, within two counts of the converter: " + e.gainAdvice("raise")
	case !strings.HasPrefix(e.Datatype, "cf") && s.dBFS > -3 && !e.Radio:
		return "the values fill the whole range at random, so the format or byte order is likely wrong: pass another --format, such as cf32 or ci16_be"
	case e.Stats.Preambles > 0 && (s.bursty || s.shaped):
		return fmt.Sprintf("found %s but no valid SIGNAL field: the symbol after the preamble is missing, damaged, too weak or not 802.11a", cli.Count(e.Stats.Preambles, "likely preamble"))
	case e.Stats.Preambles > 0:
		return fmt.Sprintf("found %s but no readable SIGNAL field, so the frames are too weak: move closer, or %s", cli.Count(e.Stats.Preambles, "likely preamble"), e.gainAdvice("raise"))
	case s.shaped || s.bursty:
		return fmt.Sprintf("there is a signal at %.0f dBFS, but no 802.11a frame in it at %g MS/s or at the other usual rates: check --sample-rate, --width and --format. A recording narrower than its channel cannot be decoded", s.dBFS, e.SampleRate/1e6)
	}
	return fmt.Sprintf("the input looks like noise alone, at %.0f dBFS: nothing was sent on this channel, or the frames are too weak. Check the frequency and the antenna, or %s", s.dBFS, e.gainAdvice("raise"))
}

// signal describes an excerpt.
type signal struct {
	dBFS, swing    float64 // the power and the largest value, less DC
	wild, clipped  float64 // shares of the values
	oneRail        bool
	tone           bool
	toneAt         float64 // as a share of the sample rate
	shaped, bursty bool    // the power is uneven over frequency, over time
}

func (s signal) peakCounts(datatype string) float64 {
	if datatype == "ci8" || datatype == "cu8" {
		return s.swing * 128
	}
	return s.swing * 32768
}

// survey describes x, and zeroes its wild values.
func survey(x []complex64) signal {
	var s signal
	values := kernel.Rails(x)
	var low, high [2]float32
	for i, v := range values {
		if isWild(v) {
			values[i] = 0
			s.wild += 1 / float64(len(values))
		}
		if i < 2 {
			low[i], high[i] = values[i], values[i]
		}
		if values[i] < low[i&1] {
			low[i&1] = values[i]
		} else if values[i] > high[i&1] {
			high[i&1] = values[i]
		}
	}
	s.swing = float64(max(high[0]-low[0], high[1]-low[1])) / 2
	s.oneRail = low[0] == high[0] || low[1] == high[1] || !slices.ContainsFunc(x, func(v complex64) bool { return real(v) != imag(v) })
	var loud, limited float64
	for i, v := range values {
		// Idle time does not count.
		if middle := (low[i&1] + high[i&1]) / 2; math.Abs(float64(v-middle)) > s.swing/4 {
			if loud++; v == low[i&1] || v == high[i&1] {
				limited++
			}
		}
	}
	if limited > 16 && s.swing > 4.0/128 {
		s.clipped = limited / loud
	}
	whole := level(x)
	s.dBFS, s.bursty = decibel.Of(whole+1e-30), whole > 2*levelQuantile(x, 0.02)

	d := density(x)
	if len(d.DB) == 0 {
		return s
	}
	var total, near float64
	peak := slices.Index(d.DB, slices.Max(d.DB))
	for i, dB := range d.DB {
		if total += decibel.Power(dB); max(i-peak, peak-i) <= 2 {
			near += decibel.Power(dB)
		}
	}
	s.toneAt = d.Hz[peak] / 20e6
	s.tone = near > total/2 && math.Abs(s.toneAt) > 0.002
	sorted := slices.Sorted(slices.Values(d.DB))
	s.shaped = sorted[len(sorted)*9/10]-sorted[len(sorted)/4] > 10
	return s
}
