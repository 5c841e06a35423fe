package diagnose

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/gonum/stat"

	"github.com/dot11a/dot11a/analysis/resample"
	"github.com/dot11a/dot11a/internal/app/cli"
	"github.com/dot11a/dot11a/internal/decibel"
	"github.com/dot11a/dot11a/internal/kernel"
	"github.com/dot11a/dot11a/phy"
	"github.com/dot11a/dot11a/phy/measure"
)

// A reading is one way to take the samples.
type reading struct {
	format string
	swap   bool
	ratio  float64 // sample rate over channel width
	offset float64 // the channel's centre, as a share of the sample rate
}

// commonRatios are the usual sample rates of SDRs, over 20 MHz.
var commonRatios = []float64{1, 1.1, 1.152, 1.2, 1.25, 1.44, 1.5, 1.536, 1.6, 5.0 / 3, 2, 2.2, 2.304, 2.5, 2.8, 3, 3.072, 4, 5, 6.144, 8, 10}

// clearSNR is an SNR, in dB, that a frame found by chance does not have.
const clearSNR = 6

// An outcome is what the excerpts give under one reading.
type outcome struct {
	reading
	good, clear int     // frames with a good FCS, and others over clearSNR
	cutShort    int     // clear frames that end before their length
	snr         float64 // the best frame's
}

// findReading decodes the excerpts as they were read, and in other ways. It returns
// advice if one of those gives a good FCS, or else the only clear frames.
func (e Evidence) findReading(x []complex64) (asRead outcome, advice string) {
	used := reading{formats[e.Datatype], e.SwapIQ, e.SampleRate / e.Width.SampleRate(), e.Offset / e.SampleRate}
	receiver, err := phy.NewReceiver(phy.RxConfig{Width: e.Width, NoRepair: true, Detail: true})
	if err != nil {
		return asRead, ""
	}
	asRead = e.try(receiver, x, used)
	var best outcome
	versions := []version{{used.format, x}}
	if used.format != "" && !e.Radio {
		versions = append(versions, otherVersions(x, used.format)...)
	}
	// The likelier readings go first: the rate and the offset as given.
	for _, search := range []bool{false, true} {
		for _, v := range versions {
			places := []reading{used}
			if search {
				places = likelyPlaces(v.samples, used)
			}
			for _, r := range places {
				for _, r.swap = range []bool{used.swap, !used.swap} {
					if r.format = v.format; r == used {
						continue
					}
					found := e.try(receiver, v.samples, r)
					if found.good > 0 {
						return asRead, e.advise(used, found.reading, cli.Count(found.good, "good frame"))
					}
					if found.clear > 0 && found.snr > best.snr+1 {
						best = found
					}
				}
			}
		}
	}
	if best.snr > asRead.snr+clearSNR {
		advice = e.advise(used, best.reading, fmt.Sprintf("%s with a valid SIGNAL field, but no good FCS", cli.Count(best.clear, "strong frame")))
	}
	return asRead, advice
}

// likelyPlaces returns the rates and offsets at which a channel best fits the
// spectrum, if that has a band that stands out. An offset is as the samples
// stand, before any swap.
func likelyPlaces(x []complex64, used reading) []reading {
	const (
		occupied  = 53.0 / 64
		standsOut = 2 // dB
		most      = 4
	)
	dB := density(x).DB
	if len(dB) == 0 {
		return nil
	}
	// The depth of the floor says nothing of where the band's edges are.
	floor := slices.Sorted(slices.Values(dB))[len(dB)*95/100] - 15
	// sums[i] adds up the first i bins, going twice round the circle.
	n, sums := len(dB), make([]float64, 2*len(dB)+1)
	for i := range 2 * n {
		sums[i+1] = sums[i] + max(dB[i%n], floor)
	}
	type fit struct {
		reading
		score float64
	}
	var fits []fit
	for _, ratio := range append(slices.DeleteFunc(slices.Clone(commonRatios), func(r float64) bool { return r == used.ratio }), used.ratio) {
		width, best := max(int(math.Round(occupied/ratio*float64(n))), 1), fit{}
		for i := range n {
			inside := sums[i+width] - sums[i]
			contrast := inside/float64(width) - (sums[n]-inside)/float64(n-width)
			if score := contrast * math.Sqrt(float64(width*(n-width))); contrast > standsOut && score > best.score {
				centre := math.Remainder((float64(i)+float64(width-1)/2)/float64(n)-0.5, 1)
				best = fit{reading{ratio: ratio, offset: centre}, score}
			}
		}
		if best.score > 0 {
			fits = append(fits, best)
		}
	}
	slices.SortStableFunc(fits, func(a, b fit) int { return cmp.Compare(b.score, a.score) })
	var places []reading
	for _, f := range fits[:min(len(fits), most)] {
		// Multipath shifts the fit, and most channels are centred.
		if math.Abs(f.offset)*f.ratio < 0.15 {
			places = append(places, reading{ratio: f.ratio})
		}
		places = append(places, f.reading, reading{ratio: f.ratio, offset: -f.offset})
	}
	return places
}

// density returns the spectrum of x's louder parts, as if it were at 20 MS/s.
func density(x []complex64) measure.Density {
	s := measure.NewSpectrum(20e6, 0)
	s.Add(x)
	if d := s.Density(decibel.Of(level(x)) - 1); len(d.DB) > 0 {
		return d
	}
	return s.Density(math.Inf(-1))
}

// try decodes x under a reading, and refines its offset.
func (e Evidence) try(receiver *phy.Receiver, x []complex64, r reading) outcome {
	o := outcome{reading: r}
	if r.swap {
		x = slices.Clone(x)
		kernel.SwapIQ(x)
	}
	resampler, err := resample.New(resample.Config{InRate: r.ratio, OutRate: 1, Shift: -r.offset * r.ratio})
	if err != nil {
		return o
	}
	var residuals []float64
	for _, f := range receiver.Decode(resampler.Flush(resampler.Process(nil, x))) {
		switch {
		case f.Status == phy.OK:
			o.good++
		case f.SNRdB < clearSNR:
			continue
		default:
			if o.clear++; f.Status == phy.BadFCS && measure.SymbolsSent(&f) < f.Rate.Symbols(f.Length) {
				o.cutShort++
			}
		}
		o.snr, residuals = max(o.snr, f.SNRdB), append(residuals, f.CFOHz/e.Width.SampleRate()/r.ratio)
	}
	if len(residuals) > 0 && r.offset != 0 {
		o.offset += stat.Mean(residuals, nil)
	}
	return o
}

// advise names the faults, and the flags that turn the used reading into found.
func (e Evidence) advise(used, found reading, result string) string {
	var faults, flags []string
	add := func(fault, flag string) { faults, flags = append(faults, fault), append(flags, flag) }
	if found.format != used.format {
		add(fmt.Sprintf("the format is %s, not %s", found.format, used.format), "--format "+found.format)
	}
	if found.swap && !used.swap {
		add("I and Q are swapped", "--swap-iq")
	}
	sampleRate, aside := e.SampleRate, ""
	if found.ratio != used.ratio {
		width := phy.Width(math.Round(e.SampleRate / found.ratio / 1e6))
		otherWidth := width != 0 && width.Validate() == nil && math.Abs(width.SampleRate()*found.ratio/e.SampleRate-1) < 1e-3
		if otherWidth && e.RateGiven {
			add(fmt.Sprintf("the channel is %d MHz wide", width), fmt.Sprintf("--width %d", width))
		} else {
			sampleRate = found.ratio * e.Width.SampleRate()
			add(fmt.Sprintf("the sample rate is %.5g MS/s, not %.5g", sampleRate/1e6, e.SampleRate/1e6), fmt.Sprintf("--sample-rate %.7ge6", sampleRate/1e6))
			if otherWidth && found.offset == 0 {
				aside = fmt.Sprintf(" (for a %d MHz channel, --width %[1]d --sample-rate %ge6)", width, e.SampleRate/1e6)
			}
		}
	}
	// An offset within a crystal's error needs no flag.
	if mhz := math.Round(found.offset*sampleRate/1e5) / 10; math.Abs(mhz*1e6-e.Offset) > 0.015*sampleRate/found.ratio {
		add(fmt.Sprintf("the channel lies %+g MHz from the centre", mhz), fmt.Sprintf("--offset %ge6", mhz))
	}
	advice := "pass " + strings.Join(flags, " ") + aside
	if used.swap && !found.swap {
		faults = append(faults, "I and Q are not swapped")
		if advice = "leave out --swap-iq, and " + advice; len(flags) == 0 {
			advice = "leave out --swap-iq"
		}
	}
	if len(faults) == 0 {
		return ""
	}
	return fmt.Sprintf("%s: %s. An excerpt then gives %s", strings.Join(faults, "; "), advice, result)
}
