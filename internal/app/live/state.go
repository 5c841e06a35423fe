package live

import (
	"math"
	"time"

	"github.com/mjibson/go-dsp/window"
	"gonum.org/v1/gonum/dsp/fourier"

	"github.com/dot11a/dot11a/internal/cmat"
	"github.com/dot11a/dot11a/internal/decibel"
)

// state is what the browser polls for. It works out rates from the counters.
type state struct {
	Source   string  `json:"source"`
	WidthMHz float64 `json:"width_mhz"`
	FreqHz   float64 `json:"freq_hz"`
	UptimeS  float64 `json:"uptime_s"`

	Samples int64 `json:"samples"`
	Lost    int64 `json:"lost"`
	Frames  int64 `json:"frames"`
	OK      int64 `json:"ok"`
	BadFCS  int64 `json:"bad_fcs"`

	SpectrumDB []number    `json:"spectrum_db"` // dBFS a bin, lowest frequency first
	Shown      *frameState `json:"shown"`       // the frame of the next two fields
	ChannelDB  []number    `json:"channel_db"`  // subcarriers -26..-1, 1..26
	Points     [][2]number `json:"points"`

	Latest []frameState `json:"latest"` // newest first
}

type frameState struct {
	TimeS     float64 `json:"time_s"`
	Status    string  `json:"status"`
	RateMbps  float64 `json:"rate_mbps"`
	Length    int     `json:"length"`
	SNRdB     number  `json:"snr_db"`
	EVMdB     number  `json:"evm_db"`
	PowerDBFS number  `json:"power_dbfs"`
	CFOHz     number  `json:"cfo_hz"`
	Summary   string  `json:"summary"`
}

// A number is finite, as JSON needs, and no finer than a screen.
type number float64

func rounded(v float64) number {
	if math.IsNaN(v) || math.IsInf(v, 0) {
		return 0
	}
	return number(math.Round(v*1000) / 1000)
}

// decibels takes a power, and gives silence a level.
func decibels(power float64) number { return rounded(decibel.Of(power + 1e-15)) }

func (s *Server) state() state {
	now, width := s.latest.copy(), s.config.Width
	st := state{
		Source: s.config.Source, WidthMHz: width.SampleRate() / 1e6, FreqHz: s.config.FreqHz,
		UptimeS: time.Since(s.started).Seconds(),
		Samples: now.samples, Frames: now.frames, OK: now.good, BadFCS: now.bad,
		SpectrumDB: now.spectrum(),
	}
	if s.config.Lost != nil {
		st.Lost = s.config.Lost()
	}
	describe := func(r row) frameState {
		f := &r.frame
		return frameState{
			TimeS: float64(f.Sample) / width.SampleRate(), Status: f.Status.String(),
			RateMbps: f.Rate.Mbps(width), Length: f.Length, Summary: r.summary,
			SNRdB: rounded(f.SNRdB), EVMdB: rounded(f.EVMdB), PowerDBFS: rounded(f.PowerDBFS), CFOHz: rounded(f.CFOHz),
		}
	}
	for n := now.frames - 1; n >= max(0, now.frames-maxRows); n-- {
		st.Latest = append(st.Latest, describe(now.rows[n%maxRows]))
	}
	if now.good+now.bad > 0 {
		st.Shown = new(describe(now.shown))
		for _, h := range now.shown.frame.Channel {
			st.ChannelDB = append(st.ChannelDB, decibels(cmat.Abs2(complex128(h))))
		}
		for _, p := range now.points[:now.nPoints] {
			st.Points = append(st.Points, [2]number{rounded(float64(real(p))), rounded(float64(imag(p)))})
		}
	}
	return st
}

// spectrum is the mean of the excerpts' periodograms, scaled so that its bins
// add up to the stream's power.
func (s *snapshot) spectrum() []number {
	var (
		fft   = fourier.NewCmplxFFT(excerptLen)
		taper = window.Hann(excerptLen)
		bins  = make([]complex128, excerptLen)
		power [excerptLen]float64
		scale float64
	)
	for i := range min(excerpts, s.kept/excerptLen) {
		if i == s.kept/excerptLen%excerpts && s.kept%excerptLen != 0 {
			continue // it is half overwritten
		}
		energy := 0.0
		for n, v := range s.excerpts[i] {
			bins[n] = complex128(v) * complex(taper[n], 0)
			energy += cmat.Abs2(bins[n])
		}
		if math.IsNaN(energy) || math.IsInf(energy, 0) {
			continue
		}
		for k, v := range fft.Coefficients(bins, bins) {
			power[k] += cmat.Abs2(v)
			scale += excerptLen * taper[k] * taper[k]
		}
	}
	if scale == 0 {
		return nil
	}
	spectrum := make([]number, excerptLen)
	for i := range spectrum {
		spectrum[i] = decibels(power[fft.ShiftIdx(i)] / scale)
	}
	return spectrum
}
