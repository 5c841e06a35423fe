package phy

import (
	"hash/crc32"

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

type repairScratch struct {
	encoder *coding.Encoder
	field   []byte
	labels  []coding.Labels
}

// secondPass tries again on a whole frame that failed its FCS: it estimates
// the channel from the re-encoded data, then tries the likeliest paths. It
// leaves the frame with the PSDU that passed, or else the likeliest.
func (d *frameDecoder) secondPass(f *Frame) bool {
	config := &d.receiver.config
	if config.NoRepair || f.Length <= crc32.Size || d.hopeless(f) {
		return false
	}
	if config.Overloaded != nil && config.Overloaded() {
		d.receiver.counters.shed.Add(1)
		return false
	}
	for round := 1; config.Estimator == Adaptive; round++ {
		again := d.equalizer.Refine(d.bits.softSymbols, d.repair.encode(f))
		d.loadData(f)
		if !again || round == repairRounds {
			break
		}
		if d.accept(f, d.bits.likeliest(true)) {
			return true
		}
	}
	// A short frame has few likely paths, and little air time to pay for more.
	paths := min(f.Rate.Samples(f.Length)/10, repairPaths)
	best, found := d.bits.search(paths, repairOdds*equalize.SoftScale, func(bits []byte) bool { return d.accept(f, bits) })
	if !found {
		d.descramble(f, best)
	}
	return found
}

// hopeless reports whether the channel carries too little for the frame's code.
func (d *frameDecoder) hopeless(f *Frame) bool {
	s := f.Rate.Scheme()
	return d.equalizer.Capacity() < float64(s.DataBits())/float64(s.CodedBits())
}

// encode returns the labels of the frame's DATA symbols.
func (r *repairScratch) encode(f *Frame) []coding.Labels {
	if r.encoder == nil {
		r.encoder = coding.NewEncoder(ofdm.DataBins)
	}
	r.field = dataField(r.field, Packet{Rate: f.Rate, PSDU: f.PSDU, ScramblerSeed: f.ScramblerSeed})
	r.labels = r.encoder.Encode(r.labels[:0], r.field, f.Rate.Scheme(), f.Rate.Symbols(f.Length))
	return r.labels
}
