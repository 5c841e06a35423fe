package linktest

import (
	"cmp"
	"math"
	"math/bits"
	"slices"

	"github.com/dot11a/dot11a/channel/link"
	"github.com/dot11a/dot11a/internal/decibel"
	"github.com/dot11a/dot11a/phy"
)

// lookAhead is how many of the coming frames a damaged one is compared with.
const lookAhead = 16

// Point is the frames at one rate and TX gain. Its SNR is measured: the mean
// over the frames that were not missed. With none, it is that of the nearest
// point that has some, moved by the difference in gain.
type Point struct {
	link.Point
	TxGainDB int `json:"tx_gain_db"`
	// EVMdB and PowerDBFS are nil if every frame was missed.
	EVMdB     *float64 `json:"evm_db"`
	PowerDBFS *float64 `json:"power_dbfs"`
	Clipped   bool     `json:"clipped"`
	// Lost is samples that the receiving radio lost. Their frames count as errors.
	Lost int64 `json:"lost_samples"`
}

// sums are over the frames of a point that were not missed.
type sums struct{ snrDB, errorPower, powerDBFS float64 }

// tally scores received frames against a script.
type tally struct {
	*script
	next   int64 // the first frame that is not yet scored
	scores []Point
	sums   []sums
}

func newTally(p Plan, seed uint64) *tally {
	return &tally{script: newScript(p, seed), scores: make([]Point, p.points()), sums: make([]sums, p.points())}
}

func (t *tally) total() int64 { return int64(t.points()) * int64(t.Frames) }

// done returns the number of whole points.
func (t *tally) done() int { return int(t.next / int64(t.Frames)) }

func (t *tally) add(o link.Outcome) {
	t.scores[t.done()].Add(t.next%int64(t.Frames), t.Length, o)
	t.next++
}

// skipTo counts the frames before a number as missed.
func (t *tally) skipTo(number int64) {
	for t.next < number {
		t.add(link.Outcome{Missed: true})
	}
}

// frame scores f, and reports whether it was one of the script's.
func (t *tally) frame(f *phy.Frame) bool {
	if len(f.PSDU) != t.Length || t.next == t.total() {
		return false
	}
	number, sent, ok := t.identify(f)
	if !ok {
		return false
	}
	t.skipTo(number)
	s := &t.sums[t.done()]
	s.snrDB, s.powerDBFS = s.snrDB+f.SNRdB, s.powerDBFS+f.PowerDBFS
	s.errorPower += decibel.Power(f.EVMdB)
	t.add(link.Score(sent, f))
	return true
}

// identify finds the frame that f was sent as, among the numbers that it claims
// and those that are due. A damaged frame that is like none of them is taken for
// the next, which can never put the count ahead of the sender.
func (t *tally) identify(f *phy.Frame) (number int64, sent phy.Packet, ok bool) {
	for i := range numberCopies + lookAhead {
		if number = t.next + int64(i-numberCopies); i < numberCopies {
			number = t.claimed(f.PSDU, i)
		}
		if number >= t.next && number < t.total() {
			if sent = t.packet(number); sent.Rate == f.Rate && t.alike(sent.PSDU, f.PSDU) {
				return number, sent, true
			}
		}
	}
	sent = t.packet(t.next)
	return t.next, sent, f.Status == phy.BadFCS && sent.Rate == f.Rate
}

// alike reports whether the random bytes of two frames agree by five standard
// deviations more than chance.
func (t *tally) alike(a, b []byte) bool {
	a, b = t.payloadOf(a), t.payloadOf(b)
	differ := 0
	for i := range a {
		differ += bits.OnesCount8(a[i] ^ b[i])
	}
	for i := range numberCopies {
		for k := t.numberAt(i); k < t.numberAt(i)+4; k++ {
			differ -= bits.OnesCount8(a[k] ^ b[k])
		}
	}
	n := float64(8 * (len(a) - 4*numberCopies))
	return float64(differ) < n/2-5*math.Sqrt(n)/2
}

// trouble puts what the radio reports down to the point that is being heard.
func (t *tally) trouble(clipped bool, lost int64) {
	p := &t.scores[max(t.next-1, 0)/int64(t.Frames)]
	p.Clipped, p.Lost = p.Clipped || clipped, p.Lost+lost
}

// result returns the whole points by rate and then by gain, or nil if no frame of
// any was heard.
func (t *tally) result(width phy.Width) []Point {
	points := slices.Clone(t.scores[:t.done()])
	var heard []Point
	for i := range points {
		p, s := &points[i], t.sums[i]
		p.RateMbps, p.TxGainDB = t.rate(i).Mbps(width), t.gain(i)
		p.Estimate(false, t.seed)
		if n := float64(p.Frames - p.Missed); n > 0 {
			p.SNRdB, p.EVMdB, p.PowerDBFS = hundredths(s.snrDB/n), new(hundredths(decibel.Of(s.errorPower/n))), new(hundredths(s.powerDBFS/n))
			heard = append(heard, *p)
		}
	}
	if heard == nil {
		return nil
	}
	for i := range points {
		if p := &points[i]; p.EVMdB == nil {
			distance := func(q Point) int { return max(q.TxGainDB-p.TxGainDB, p.TxGainDB-q.TxGainDB) }
			nearest := slices.MinFunc(heard, func(a, b Point) int { return cmp.Compare(distance(a), distance(b)) })
			p.SNRdB = hundredths(nearest.SNRdB + float64(p.TxGainDB-nearest.TxGainDB))
		}
	}
	slices.SortStableFunc(points, func(a, b Point) int { return cmp.Compare(a.RateMbps, b.RateMbps) })
	return points
}

func hundredths(x float64) float64 { return math.Round(100*x) / 100 }
