package channel

import (
	"cmp"
	"fmt"
	"math"
)

// DefaultCarrierHz is the carrier of Wi-Fi channel 36.
const DefaultCarrierHz = 5.18e9

// FrontEnd is the faults of a pair of radios. The zero value has none. Levels
// in dBc are against the mean frame power. The amplifier comes before the
// fading, and the rest after it, in the order of the fields; noise is added
// after the tone.
type FrontEnd struct {
	// BackoffDB turns on a Rapp amplifier that saturates this far above the mean
	// frame power. Its output is scaled back up to that power.
	BackoffDB  *float64 `json:"backoff_db,omitempty"`
	Smoothness float64  `json:"smoothness,omitempty"` // Rapp's p; 0 means 3

	// CrystalPPM moves the carrier and the sample clock together; positive when
	// the transmitter's are the faster. ClockPPM and CFOHz add to one alone. Any
	// offset comes with a random carrier or sampling phase.
	CrystalPPM float64 `json:"crystal_ppm,omitempty"`
	CarrierHz  float64 `json:"carrier_hz,omitempty"` // 0 means DefaultCarrierHz
	ClockPPM   float64 `json:"clock_ppm,omitempty"`
	CFOHz      float64 `json:"cfo_hz,omitempty"`
	// RandomSign draws the sign of each of the three for every stream and burst.
	RandomSign bool `json:"random_sign,omitempty"`

	// LinewidthHz is the 3 dB width of Wiener phase noise: the phase gains a
	// variance of 2π·LinewidthHz each second.
	LinewidthHz float64 `json:"linewidth_hz,omitempty"`

	ToneDBc *float64 `json:"tone_dbc,omitempty"` // a steady carrier,
	ToneHz  float64  `json:"tone_hz,omitempty"`  // this far from the receiver's centre

	IQGainDB   float64 `json:"iq_gain_db,omitempty"`   // of I over Q
	IQPhaseDeg float64 `json:"iq_phase_deg,omitempty"` // away from quadrature

	DCdBc *float64 `json:"dc_dbc,omitempty"` // at a random phase

	// LevelDBFS scales the mean frame power to this level, and Bits rounds I and
	// Q. With either, I and Q clip at full scale.
	LevelDBFS *float64 `json:"level_dbfs,omitempty"`
	Bits      int      `json:"bits,omitempty"`
}

// HackRF returns the faults of a pair of HackRFs on a bad day: ±40 ppm at
// 5.825 GHz, phase noise of 100 Hz linewidth, I/Q imbalance of 0.5 dB and 3°, DC
// at -5 dBc, and 8 bits at -20 dBFS.
func HackRF() FrontEnd {
	return FrontEnd{
		CrystalPPM: 40, CarrierHz: 5.825e9, RandomSign: true, LinewidthHz: 100,
		IQGainDB: 0.5, IQPhaseDeg: 3, DCdBc: new(-5.0), LevelDBFS: new(-20.0), Bits: 8,
	}
}

func (f *FrontEnd) crystalHz() float64 {
	return f.CrystalPPM / 1e6 * cmp.Or(f.CarrierHz, DefaultCarrierHz)
}

func (f *FrontEnd) validate(rate float64) error {
	if f.Bits < 0 || f.Bits > 16 {
		return fmt.Errorf("bits: %d is outside 1 to 16", f.Bits)
	}
	return firstError(
		within("backoff_db", f.BackoffDB, -20, 60),
		within("smoothness", new(cmp.Or(f.Smoothness, 3)), 0.5, 100),
		within("crystal_ppm", &f.CrystalPPM, -2000, 2000),
		within("carrier_hz", new(cmp.Or(f.CarrierHz, DefaultCarrierHz)), 1e6, 1e11),
		within("clock_ppm", &f.ClockPPM, -2000, 2000),
		within("cfo_hz", &f.CFOHz, -rate/2, rate/2),
		within("crystal_ppm at carrier_hz, with cfo_hz", new(math.Abs(f.crystalHz())+math.Abs(f.CFOHz)), 0, rate/2),
		within("linewidth_hz", &f.LinewidthHz, 0, rate/100),
		within("tone_dbc", f.ToneDBc, -200, 100),
		within("tone_hz", &f.ToneHz, -rate/2, rate/2),
		within("iq_gain_db", &f.IQGainDB, -20, 20),
		within("iq_phase_deg", &f.IQPhaseDeg, -90, 90),
		within("dc_dbc", f.DCdBc, -200, 100),
		within("level_dbfs", f.LevelDBFS, -200, 60),
	)
}
