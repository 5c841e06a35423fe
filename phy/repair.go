package phy

import (
	"hash/crc32"
	"math"

	"github.com/dot11a/dot11a/phy/coding"
	"github.com/dot11a/dot11a/phy/equalize"
	"github.com/dot11a/dot11a/phy/ofdm"
)

// The second pass. Each wrong candidate passes the 32-bit FCS with probability
// 2^-32, and a frame has at most 1+repairRounds+repairPaths of them, so a
// failed frame is wrongly accepted under 6.1 times in 10^8.
const (
	repairRounds = 3
	repairPaths  = 256
	// repairOdds is the natural log of how much less likely than the best path a
	// candidate may be. Without this bound, a frame that was sent with a wrong
	// bit, and heard clearly, could be "repaired" into one that was never sent.
	repairOdds = 16
)

// reencoder turns decoded fields back into the points that were sent.
type reencoder struct {
	encoder *coding.Encoder
	field   []byte
	labels  []coding.Labels
}

// secondPass tries again on a whole frame that failed its FCS: it estimates
// the channel from the re-encoded data, then tries the likeliest paths. It
// leaves the frame with the PSDU that passed, or else the likeliest.
func (d *frameDecoder) secondPass(f *Frame) bool {
	config := &d.receiver.config
	if config.NoRepair || f.Length <= crc32.Size || d.hopeless(f, mendable) {
		return false
	}
	if config.Overloaded != nil && config.Overloaded() {
		d.receiver.counters.shed.Add(1)
		return false
	}
	for round := 1; config.Estimator == Adaptive; round++ {
		again := d.equalizer.Refine(d.bits.softSymbols, d.reencoder.encode(f))
		d.loadData(f)
		if !again || round == repairRounds {
			break
		}
		if d.accept(f, d.bits.likeliest(true)) {
			return true
		}
	}
	if !d.equalizer.Moving() && d.hopeless(f, 1) {
		return false
	}
	// A short frame has few likely paths, and little air time to pay for more.
	paths := min(f.Rate.Samples(f.Length)/10, repairPaths)
	var sieve fcsSieve
	best, found := d.bits.search(paths, repairOdds*equalize.SoftScale, func(bits []byte, flips []coding.Flip) bool {
		if len(flips) > 0 {
			return sieve.passes(flips) && d.accept(f, bits)
		}
		ok := d.accept(f, bits)
		sieve = newFCSSieve(f.PSDU)
		return ok
	})
	if !found {
		d.descramble(f, best)
	}
	return found
}

// lastHope is, by code rate, the confusion of the coded bits at which the second
// pass saves one 1000-byte frame in twenty. That is 2 dB under the SNR at which
// an ideal receiver loses one in ten.
var lastHope = [...]float64{coding.Half: 0.49, coding.TwoThirds: 0.33, coding.ThreeQuarters: 0.255}

// mendable is the factor by which the confusion may fall once the channel and
// the front end are estimated again.
const mendable = 1.7

// hopeless reports whether the frame is past saving even if the confusion falls
// by a factor. Shorter frames survive more of it.
func (d *frameDecoder) hopeless(f *Frame, factor float64) bool {
	return d.equalizer.Confusion() > factor*lastHope[f.Rate.Scheme().Code]*math.Pow(1000/float64(f.Length), 0.15)
}

// encode returns the labels of the frame's DATA symbols.
func (r *reencoder) encode(f *Frame) []coding.Labels {
	r.field = dataField(r.field, Packet{Rate: f.Rate, PSDU: f.PSDU, ScramblerSeed: f.ScramblerSeed})
	return r.labelsOf(r.field, f.Rate, f.Rate.Symbols(f.Length))
}

func (r *reencoder) labelsOf(field []byte, rate Rate, symbols int) []coding.Labels {
	if r.encoder == nil {
		r.encoder = coding.NewEncoder(ofdm.DataBins)
	}
	r.labels = r.encoder.Encode(r.labels[:0], field, rate.Scheme(), symbols)
	return r.labels
}
