package phy

import (
	"slices"

	"github.com/dot11a/dot11a/phy/coding"
	"github.com/dot11a/dot11a/phy/ofdm"
)

// bitDecoder takes a field from its soft symbols to its bits, which are still
// scrambled (17.3.5.5-6). It owns the slices that it returns.
type bitDecoder struct {
	softSymbols    []coding.SoftSymbol
	deinterleavers [Rate54/3 + 1]*coding.Deinterleaver
	soft           []coding.Soft
	viterbi        coding.Decoder
	bits           []byte
}

// symbols returns room for the n symbols of a field.
func (d *bitDecoder) symbols(n int) []coding.SoftSymbol {
	d.softSymbols = slices.Grow(d.softSymbols[:0], n)[:n]
	return d.softSymbols
}

// load deinterleaves the symbols, and keeps what bears on their first n bits.
func (d *bitDecoder) load(r Rate, n int) {
	deinterleaver := &d.deinterleavers[r/3]
	if *deinterleaver == nil {
		*deinterleaver = coding.NewDeinterleaver(r.Scheme(), ofdm.DataBins)
	}
	d.soft = (*deinterleaver).Apply(d.soft[:0], d.softSymbols)[:2*n]
}

// likeliest returns the likeliest bits. They end in a tail if terminated.
func (d *bitDecoder) likeliest(terminated bool) []byte {
	d.bits = d.viterbi.Decode(d.bits[:0], d.soft, terminated)
	return d.bits
}

// search is coding.Decoder.List on the loaded field.
func (d *bitDecoder) search(paths, within int, accept func([]byte, []coding.Flip) bool) (bits []byte, found bool) {
	d.bits, found = d.viterbi.List(d.bits[:0], d.soft, paths, within, accept)
	return d.bits, found
}
