package acquire

import (
	"math"

	"github.com/dot11a/dot11a/internal/kernel"
	"github.com/dot11a/dot11a/phy/ofdm"
)

// A candidate is a stretch that repeats as a short training field does (17.3.3).
type candidate struct {
	start       int64 // of the frame, to within a few blocks
	correlation complex64
	power       float32
}

// test advances past window i, and confirms it if it is a peak.
func (d *Detector) test(s Stream, i int) (Preamble, bool) {
	end := d.next * block
	d.next++
	limit, newest := quiet, d.lags[i+kernel.LagWindow-3:]
	if end < d.busyUntil && newest[0].Energy+newest[2].Energy > d.busy.Power*block {
		limit = busy
	}
	steady, height := d.rise(i)
	if height <= limit.correlation {
		return Preamble{}, false
	}
	for j := i + 1; j <= i+rivals; j++ {
		if _, h := d.rise(j); h > height {
			return Preamble{}, false
		}
	}
	d.next += rivals / 2
	near := s.Slice(end-lookback, end+lookahead)
	best := d.confirm(near, d.candidate(i, steady))
	if steady != 0 {
		// What looked steady may have been chance.
		best = best.or(func() fit { return d.confirm(near, d.candidate(i, 0)) })
	}
	start := near.First + int64(best.start)
	// A frame that lies so far ahead is left to a later window.
	early := start+ofdm.PreambleLen+ofdm.SymbolLen > end+lookahead
	again := d.busyUntil > 0 && start < d.busy.Start+2*size
	if best.evidence < limit.evidence || early || again && (start < d.busy.Start+size/2 || best.evidence <= d.busy.evidence) {
		return Preamble{}, false
	}
	p := best.preamble(near)
	p.Horizon, p.Corrects = end+lookahead, again
	return p, true
}

// novel returns a correlation less the part that a steady tone explains.
func novel(l kernel.Lag, steady complex64) complex64 {
	return complex(l.Re-real(steady)/l.Energy, l.Im-imag(steady)/l.Energy)
}

// rise returns the squared correlation that is new in window i, or 0 if that is
// too little. A steady tone correlates as well as a preamble, but it does so in
// the background too: steady is its correlation times its energy.
func (d *Detector) rise(i int) (steady complex64, height float32) {
	w, earlier := d.windows[i], d.windows[i-background]
	least := quiet.correlation
	// The last frame's own short training field is no tone, nor is a stronger frame.
	since := (d.first+int64(i-background))*block - d.busy.Start
	own := d.busyUntil > 0 && since > 0 && since < ofdm.PreambleLen
	if earlier.Score > 0.75*quiet.correlation && earlier.Energy < 1.5*w.Energy && !own {
		steady = complex(earlier.Re*earlier.Energy, earlier.Im*earlier.Energy)
		least *= min(1+2*earlier.Score, 1.5)
	}
	height = ofdm.Norm(novel(w, steady))
	if !(height > least && (w.Score > quiet.correlation || earlier.Score > loudTone)) {
		return 0, 0
	}
	return steady, height
}

// candidate describes the short training field under window i. It is placed by
// where its correlation ends, since its beginning may be missing.
func (d *Detector) candidate(i int, steady complex64) candidate {
	c := candidate{correlation: novel(d.windows[i], steady), power: d.windows[i].Energy / block}
	mean := float32(math.Sqrt(float64(ofdm.Norm(c.correlation))))
	var along [kernel.LagWindow + rivals]float32
	var best float32
	for b := range along {
		x := novel(d.lags[i+b], steady)
		if x := (real(x)*real(c.correlation) + imag(x)*imag(c.correlation)) / mean; x > -1 {
			along[b] = min(x, 1)
		}
		if b >= 2 {
			best = max(best, (along[b]+along[b-1]+along[b-2])/3)
		}
	}
	// The field ends where the running excess over half its level peaks.
	last, sum, peak := 0, float32(0), float32(0)
	for b, x := range along {
		if sum = max(sum+x-(mean+best)/4, 0); sum > peak {
			last, peak = b, sum
		}
	}
	c.start = (d.first+int64(i+last-kernel.LagWindow+1))*block - ofdm.PreambleLen/2
	return c
}
