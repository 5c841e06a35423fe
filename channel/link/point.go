package link

import (
	"maps"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/dot11a/dot11a/analysis/estimate"
)

const (
	confidence = 0.95
	// bootstrapFrames is the fewest frames with bit errors for a bootstrap.
	bootstrapFrames = 10
	// listedFailures is the number of failed frames that a Point names.
	listedFailures = 5
)

// The ways to an interval.
const (
	ClopperPearson   = "clopper-pearson"   // PER, from a fixed count of frames
	NegativeBinomial = "negative-binomial" // PER, stopped on errors
	Bootstrap        = "bootstrap"         // BER
	Bound            = "bound"             // BER, from too few failed frames: wide, but sure
	NoBits           = "none"              // BER, with every frame missed
)

// Point is the frames at one rate and SNR. Add counts them, and Estimate then
// sets the error rates and their 95% intervals.
type Point struct {
	RateMbps float64 `json:"rate_mbps"`
	SNRdB    float64 `json:"snr_db"`

	Frames      int64   `json:"frames"`
	FrameErrors int64   `json:"frame_errors"` // with the missed frames
	Missed      int64   `json:"missed"`
	PER         float64 `json:"per"`
	PERLow      float64 `json:"per_low"`
	PERHigh     float64 `json:"per_high"`

	// The BER covers the PSDUs of all frames that were not missed.
	Bits      int64   `json:"bits"`
	BitErrors int64   `json:"bit_errors"`
	BER       float64 `json:"ber"`
	BERLow    float64 `json:"ber_low"`
	BERHigh   float64 `json:"ber_high"`

	PERMethod  string `json:"per_method"`
	BERMethod  string `json:"ber_method"`
	Undetected int64  `json:"undetected"`
	// Failures is the indices of the first few failed frames.
	Failures []int64 `json:"failures,omitempty"`
	// Bursts[n] is the number of frames that had n bit errors, from n = 1.
	Bursts map[int]int64 `json:"bursts,omitempty"`
}

// Add counts frame number index, whose PSDU had length bytes, as all of a
// point's must.
func (p *Point) Add(index int64, length int, o Outcome) {
	p.Frames++
	if o.Failed() {
		if p.FrameErrors++; len(p.Failures) < listedFailures {
			p.Failures = append(p.Failures, index)
		}
	}
	if o.Missed {
		p.Missed++
		return
	}
	p.Bits += 8 * int64(length)
	if o.BitErrors > 0 {
		p.addBursts(o.BitErrors, 1)
	}
	if o.Undetected {
		p.Undetected++
	}
}

func (p *Point) addBursts(size int, frames int64) {
	if p.Bursts == nil {
		p.Bursts = map[int]int64{}
	}
	p.Bursts[size] += frames
	p.BitErrors += int64(size) * frames
}

// merge adds the frames of q.
func (p *Point) merge(q Point) {
	p.Frames, p.FrameErrors, p.Missed = p.Frames+q.Frames, p.FrameErrors+q.FrameErrors, p.Missed+q.Missed
	p.Bits, p.Undetected = p.Bits+q.Bits, p.Undetected+q.Undetected
	for size, frames := range q.Bursts {
		p.addBursts(size, frames)
	}
	p.Failures = slices.Sorted(slices.Values(slices.Concat(p.Failures, q.Failures)))
	p.Failures = p.Failures[:min(len(p.Failures), listedFailures)]
}

func (p Point) clone() Point {
	p.Failures, p.Bursts = slices.Clone(p.Failures), maps.Clone(p.Bursts)
	return p
}

// Estimate sets the error rates and intervals from the counts, which it takes to
// be of independent frames. stoppedOnErrors says that the point ended at its last
// frame error, and not at a count of frames. The seed is the bootstrap's.
func (p *Point) Estimate(stoppedOnErrors bool, seed uint64) {
	per := estimate.ClopperPearson(p.FrameErrors, p.Frames, confidence)
	p.PERMethod = ClopperPearson
	if stoppedOnErrors {
		per, p.PERMethod = estimate.NegativeBinomial(p.FrameErrors, p.Frames, confidence), NegativeBinomial
	}
	p.PER, p.PERLow, p.PERHigh = float64(p.FrameErrors)/float64(max(p.Frames, 1)), per.Low, per.High

	heard := p.Frames - p.Missed
	if heard == 0 {
		p.BER, p.BERLow, p.BERHigh, p.BERMethod = 0, 0, 1, NoBits
		return
	}
	p.BER = float64(p.BitErrors) / float64(p.Bits)
	ber := estimate.Hoeffding(p.BER, heard, confidence)
	p.BERMethod = Bound
	if p.FrameErrors-p.Missed >= bootstrapFrames {
		var shares []float64
		var counts []int64
		for _, size := range slices.Sorted(maps.Keys(p.Bursts)) {
			shares, counts = append(shares, float64(size)/float64(p.Bits/heard)), append(counts, p.Bursts[size])
		}
		r := rand.New(rand.NewPCG(seed, streamBootstrap))
		if in, ok := estimate.Bootstrap(shares, counts, p.Frames-p.FrameErrors, confidence, r); ok {
			ber, p.BERMethod = estimate.Interval{Low: max(in.Low, ber.Low), High: min(in.High, ber.High)}, Bootstrap
		}
	}
	p.BERLow, p.BERHigh = ber.Low, ber.High
}

// Crossing is the SNR at which a curve falls through a PER.
type Crossing struct {
	RateMbps float64 `json:"rate_mbps"`
	PER      float64 `json:"per"`
	SNRdB    float64 `json:"snr_db"`
	// Rough is set when a point beside the crossing had no errors or no good
	// frames, so that only the two SNRs are known to enclose it.
	Rough bool `json:"rough,omitempty"`
}

// Cross returns where the points of one rate, in rising SNR, last fall through
// per. It interpolates the logarithm of the error events a frame, -ln(1 - PER).
func Cross(curve []Point, per float64) (c Crossing, ok bool) {
	events := func(per float64) float64 { return math.Log(-math.Log1p(-per)) }
	// Half a frame stands in for a count of none.
	level := func(p Point) float64 {
		half := 0.5 / float64(max(p.Frames, 1))
		return events(min(max(p.PER, min(half, per/2)), 1-half))
	}
	for i := len(curve) - 1; i > 0 && curve[i].PER <= per; i-- {
		if a, b := curve[i-1], curve[i]; a.PER > per {
			share := (level(a) - events(per)) / (level(a) - level(b))
			return Crossing{a.RateMbps, per, a.SNRdB + share*(b.SNRdB-a.SNRdB), a.PER == 1 || b.PER == 0}, true
		}
	}
	return Crossing{}, false
}

// Curves cuts points into runs of one rate.
func Curves(points []Point) (curves [][]Point) {
	start := 0
	for i := range points {
		if i+1 == len(points) || points[i+1].RateMbps != points[i].RateMbps {
			curves, start = append(curves, points[start:i+1]), i+1
		}
	}
	return curves
}
