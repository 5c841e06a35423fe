package measure

import (
	"fmt"
	"math"
	"slices"

	"github.com/dot11a/dot11a/phy"
	"github.com/dot11a/dot11a/phy/ofdm"
)

// Verdict is the outcome of a Check.
type Verdict string

// The verdicts.
const (
	Pass          Verdict = "pass"
	Fail          Verdict = "fail"
	NotMeasurable Verdict = "not_measurable" // the Note says why
)

// Check is one measurement beside its limit.
type Check struct {
	// Name is "evm", "mask", "flatness", "leakage", "frequency" or "clock".
	Name     string  `json:"name"`
	RateMbps float64 `json:"rate_mbps,omitempty"` // EVM has a check for each rate
	// Value is nil where nothing could be measured. For the mask and flatness, Value
	// and Limit are those of the worst frequency. For the carrier and the clock, the
	// limit holds on both sides of zero.
	Value   *float64 `json:"value"`
	Limit   float64  `json:"limit"`
	Unit    string   `json:"unit"`
	Verdict Verdict  `json:"verdict"`
	Note    string   `json:"note,omitempty"`
}

func verdict(within bool) Verdict {
	if within {
		return Pass
	}
	return Fail
}

const (
	innerSubcarriers = 16
	leakageLimit     = -15 // dB of the whole power (17.3.9.6.1)
)

// EVMLimit returns the most modulation error that a rate may have, in dB
// (Table 90).
func EVMLimit(r phy.Rate) float64 {
	return [...]float64{-5, -8, -10, -13, -16, -19, -22, -25}[slices.Index(phy.Rates(), r)]
}

// FlatnessLimits returns the range, in dB, that a subcarrier's energy must lie
// in (17.3.9.6.2).
func FlatnessLimits(subcarrier int) (low, high float64) {
	if max(subcarrier, -subcarrier) <= innerSubcarriers {
		return -2, 2
	}
	return -4, 2
}

// Checks returns every check, or nil if no frame was measured. The spectrum is
// that of the stream that held the frames.
func (a *Analyzer) Checks(s *Spectrum) []Check {
	if a.frames == 0 {
		return nil
	}
	return append(a.evmChecks(), maskCheck(a.Density(s), a.Width), a.flatnessCheck(), a.leakageCheck(), a.frequencyCheck(), a.clockCheck())
}

func (a *Analyzer) leakageCheck() Check {
	leakage := decibels(a.leakage / float64(a.frames))
	c := Check{Name: "leakage", Value: &leakage, Limit: leakageLimit, Unit: "dB", Verdict: verdict(leakage <= leakageLimit)}
	if dc := decibels(a.dc / float64(a.frames)); dc > leakageLimit-10 {
		c.Note = fmt.Sprintf("without the receiver's own DC, at %.1f dB", dc)
	}
	return c
}

// evmChecks follows equation 28: the mean over frames of each one's RMS error.
func (a *Analyzer) evmChecks() (checks []Check) {
	for _, r := range phy.Rates() {
		sum, kind := a.long[r], ""
		if sum.frames == 0 {
			sum, kind = a.short[r], "short "
		}
		if sum.frames == 0 {
			continue
		}
		evm := decibels(math.Pow(sum.rms/float64(sum.frames), 2))
		note := fmt.Sprintf("%d %sframes", sum.frames, kind)
		if sum.frames == 1 {
			note = note[:len(note)-1]
		}
		if a.long[r].frames < enoughFrames {
			note += fmt.Sprintf("; the standard asks for %d of %d symbols or more", enoughFrames, enoughSymbols)
		}
		checks = append(checks, Check{"evm", r.Mbps(a.Width), &evm, EVMLimit(r), "dB", verdict(evm <= EVMLimit(r)), note})
	}
	return checks
}

func (a *Analyzer) flatnessCheck() Check {
	c, least := Check{Name: "flatness", Unit: "dB"}, math.Inf(1)
	for k, dB := range a.Response() {
		subcarrier := ofdm.UsedBins[k] - ofdm.Centre
		limit, high := FlatnessLimits(subcarrier)
		margin := dB - limit
		if high-dB < margin {
			limit, margin = high, high-dB
		}
		if margin < least {
			least, c.Value, c.Limit, c.Note = margin, new(dB), limit, fmt.Sprintf("worst at subcarrier %d", subcarrier)
		}
	}
	c.Verdict = verdict(least >= 0)
	return c
}

// tolerance returns the limit, in ppm, of the carrier and the clock (17.3.9.4-5).
// Later amendments set those for 2.4 GHz and for 5 MHz channels.
func tolerance(w phy.Width, carrierHz float64) float64 {
	switch {
	case w == 5:
		return 10
	case carrierHz >= 2.4e9 && carrierHz <= 2.5e9:
		return 25
	}
	return 20
}

func (a *Analyzer) frequencyCheck() Check {
	hz := a.carrier / float64(a.symbols) * a.Width.SampleRate()
	if a.CarrierHz > 0 {
		ppm, limit := hz/a.CarrierHz*1e6, tolerance(a.Width, a.CarrierHz)
		return Check{Name: "frequency", Value: &ppm, Limit: limit, Unit: "ppm", Verdict: verdict(math.Abs(ppm) <= limit),
			Note: fmt.Sprintf("%+.1f kHz at %g MHz", hz/1e3, a.CarrierHz/1e6)}
	}
	// Most offsets are within the limit on every Wi-Fi channel, or on none.
	limitAt := func(carrier float64) float64 { return tolerance(a.Width, carrier) * carrier / 1e6 }
	tightest, loosest := limitAt(2412e6), limitAt(5925e6)
	c := Check{Name: "frequency", Value: &hz, Limit: tightest, Unit: "Hz", Verdict: Pass, Note: "on any Wi-Fi channel"}
	switch {
	case math.Abs(hz) > loosest:
		c.Limit, c.Verdict = loosest, Fail
	case math.Abs(hz) > tightest:
		c.Verdict, c.Note = NotMeasurable, "without the channel's frequency"
	}
	return c
}

func (a *Analyzer) clockCheck() Check {
	ppm, doubt, limit := a.clock/a.weight*1e6, 3e6/math.Sqrt(a.weight), tolerance(a.Width, a.CarrierHz)
	c := Check{Name: "clock", Value: &ppm, Limit: limit, Unit: "ppm", Verdict: verdict(math.Abs(ppm) <= limit)}
	if doubt > limit/4 && math.Abs(math.Abs(ppm)-limit) < doubt {
		c.Verdict, c.Note = NotMeasurable, fmt.Sprintf("from so few symbols: uncertain by %.0f ppm", doubt)
	}
	return c
}

// The corners of the mask of a 20 MHz channel (17.3.9.2), in widths and dBr.
var maskOffsets, maskLevels = [...]float64{0.45, 0.55, 1, 1.5}, [...]float64{0, -20, -28, -40}

// Mask returns the spectral mask, in dBr, at an offset in Hz from the channel's
// centre. A narrower channel has the mask of 17.3.9.2 scaled to its width.
func Mask(offsetHz float64, w phy.Width) float64 {
	x := math.Abs(offsetHz) / w.SampleRate()
	i, _ := slices.BinarySearch(maskOffsets[:], x)
	if i == 0 || i == len(maskOffsets) {
		return maskLevels[max(i-1, 0)]
	}
	share := (x - maskOffsets[i-1]) / (maskOffsets[i] - maskOffsets[i-1])
	return maskLevels[i-1] + share*(maskLevels[i]-maskLevels[i-1])
}

// maskCheck can fail a transmitter on part of the mask, but passes it only on the
// whole.
func maskCheck(d Density, w phy.Width) Check {
	c := Check{Name: "mask", Limit: maskLevels[len(maskLevels)-1], Unit: "dBr", Verdict: NotMeasurable}
	whole := maskOffsets[len(maskOffsets)-1] * w.SampleRate()
	if len(d.Hz) == 0 {
		c.Note = "from so few samples"
		return c
	}
	c.Note = fmt.Sprintf("at this sample rate: the whole mask needs %g MS/s, centred on the channel", 2*whole/1e6)
	if max(-d.Hz[0], d.Hz[len(d.Hz)-1]) < maskOffsets[1]*w.SampleRate() {
		return c
	}
	least, worst := math.Inf(1), 0.0
	for i, dBr := range d.Relative(w) {
		if limit := Mask(d.Hz[i], w); limit < 0 && limit-dBr < least {
			least, worst, c.Value, c.Limit = limit-dBr, d.Hz[i], new(dBr), limit
		}
	}
	if reach := min(-d.Hz[0], d.Hz[len(d.Hz)-1]) + 2*d.step(); least < 0 || reach >= whole {
		c.Verdict, c.Note = verdict(least >= 0), fmt.Sprintf("worst at %+.1f MHz", worst/1e6)
	}
	return c
}
