package diagnose

import (
	"math"
	"slices"
)

const (
	// excerptLen is the length of an excerpt: two of the longest frames.
	excerptLen = 1 << 18
	// The level is read from the first glance samples of every stride.
	glance, stride = 16, 512
)

// Probe keeps two excerpts of a stream: its start, and the loudest later burst.
// The zero value is ready to use.
type Probe struct {
	start, burst []complex64
	position     int64
	trigger      float64 // the level that starts a new burst excerpt
}

// Add takes the stream's next samples.
func (p *Probe) Add(src []complex64) {
	p.position += int64(len(src))
	if len(p.start) < excerptLen {
		if src = fill(&p.start, src); len(p.start) < excerptLen {
			return
		}
		p.trigger = 6 * levelQuantile(p.start, 0.25)
	}
	if len(p.burst) > 0 {
		src = fill(&p.burst, src)
	}
	for i := 0; i+glance <= len(src); i += stride {
		if l := level(src[i : i+glance]); l > p.trigger {
			// Every format's samples start on a multiple of eight of any other's.
			from := max(i-2*stride, 0)
			from += int((int64(len(src)-from) - p.position) & 7)
			p.trigger, p.burst = 4*l, p.burst[:0]
			fill(&p.burst, src[min(from, len(src)):])
			return
		}
	}
}

// fill extends an excerpt from src, and returns what did not fit.
func fill(excerpt *[]complex64, src []complex64) []complex64 {
	n := min(excerptLen-len(*excerpt), len(src))
	if n > cap(*excerpt)-len(*excerpt) {
		*excerpt = slices.Grow(*excerpt, min(max(n, len(*excerpt)), excerptLen-len(*excerpt)))
	}
	*excerpt = append(*excerpt, src[:n]...)
	return src[n:]
}

// samples returns both excerpts, one after the other.
func (p *Probe) samples() []complex64 { return slices.Concat(p.start, p.burst) }

// level returns the power of x less its DC.
func level(x []complex64) float64 {
	var re, im, energy float64
	for _, v := range x {
		a, b := float64(real(v)), float64(imag(v))
		re, im, energy = re+a, im+b, energy+a*a+b*b
	}
	n := float64(len(x))
	return max(energy/n-(re*re+im*im)/(n*n), 0)
}

// levelQuantile returns the level that a share of x stays under.
func levelQuantile(x []complex64, share float64) float64 {
	var levels []float64
	for i := 0; i+4*glance <= len(x); i += stride {
		if l := level(x[i : i+4*glance]); !math.IsNaN(l) {
			levels = append(levels, l)
		}
	}
	if len(levels) == 0 {
		return 0
	}
	slices.Sort(levels)
	return levels[int(share*float64(len(levels)))]
}
