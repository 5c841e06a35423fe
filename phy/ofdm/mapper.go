package ofdm

import "github.com/dot11a/dot11a/internal/kernel"

// Labels is the constellation points of one symbol: bit b of [i] is bit b of the
// point on subcarrier i-Centre, b0 being the first that is sent.
type Labels = kernel.Labels

// mapper holds the constellations and the pilots at one amplitude.
type mapper struct {
	constellations [7]kernel.Constellation // by bits per subcarrier
	pilots         [2][Size]float32        // polarity 1, then -1
}

var (
	unitMapper = newMapper(1)
	dataMask   = func() (m [Size]float32) {
		for _, bin := range DataBins {
			m[bin] = 1
		}
		return m
	}()
)

func newMapper(gain float32) (m mapper) {
	for _, bits := range []int{1, 2, 4, 6} {
		c, axis := &m.constellations[bits], max(bits/2, 1)
		for label := range c.Re {
			c.Re[label] = gain * Scale(bits) * level(label, axis)
		}
		if bits > 1 {
			c.Im, c.Shift = c.Re, uint32(axis)
		}
	}
	for i, p := range Pilots(0) {
		m.pilots[0][PilotBins[i]], m.pilots[1][PilotBins[i]] = gain*p, -gain*p
	}
	return m
}

// level returns the odd integer that the lowest n bits of a label select on one
// axis. They are a Gray code whose first bit is the sign (Tables 82 to 85).
func level(label, n int) float32 {
	rank := 0
	for b := range n {
		rank = rank<<1 | (rank^label>>b)&1
	}
	return float32(2*rank + 1 - 1<<n)
}

func (m *mapper) apply(dst *Bins, labels *Labels, bits, symbol int) {
	pilots := &m.pilots[0]
	if polarity[symbol%len(polarity)] < 0 {
		pilots = &m.pilots[1]
	}
	kernel.Map(dst, labels, &m.constellations[bits], &dataMask, pilots)
}

// Map sets dst to the spectrum of a frame's symbol, where SIGNAL is symbol 0:
// points of mean power 1 with 1, 2, 4 or 6 bits each on DataBins, the pilots,
// and zeros elsewhere (17.3.5.7-9).
func Map(dst *Bins, labels *Labels, bits, symbol int) { unitMapper.apply(dst, labels, bits, symbol) }

// Corners sets dst to the outermost point of a constellation on DataBins, and to
// zero elsewhere (17.3.5.7).
func Corners(dst *Bins, bits int) {
	*dst = Bins{}
	outermost := Scale(bits) * float32(int(1)<<max(bits/2, 1)-1)
	for _, i := range &DataBins {
		dst.Re[i] = outermost
	}
	if bits > 1 {
		dst.Im = dst.Re
	}
}
