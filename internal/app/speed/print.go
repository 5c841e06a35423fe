package speed

import (
	"fmt"
	"strings"
)

// String returns the report as tables.
func (r *Report) String() string {
	var w strings.Builder
	fmt.Fprintf(&w, "%s, cores: %d; %s; %s kernels\n", r.CPU, r.Cores, r.System, r.Kernel)
	fmt.Fprintf(&w, "Frames of %d bytes, %d samples apart, at %d dB. Real time is %d MS/s.\n", r.Length, gap, strongSNR, realTime)
	r.stageTable(&w, "MS/s per CPU second", func(s Speed) float64 { return s.MSps })
	r.stageTable(&w, "Times real time", func(s Speed) float64 { return s.RealTime })

	row := func(s Speed, format string, args ...any) {
		fmt.Fprintf(&w, "  %-42s%8s%10sx\n", fmt.Sprintf(format, args...), figure(s.MSps), figure(s.RealTime))
	}
	fmt.Fprintf(&w, "\n%-44s%8s%11s\n", "Receiver, per CPU second", "MS/s", "real time")
	row(r.Noise, "noise only")
	for _, c := range []Case{r.ShortFrames, r.LongFrames} {
		row(c.Speed, "%d-byte frames, slowest at %d Mb/s", c.Length, c.Rate)
	}
	for _, c := range []Case{r.NoisyFrames, r.WeakFrames} {
		row(c.Speed, "%d Mb/s at %.1f dB, %.0f%% lost", c.Rate, c.SNRdB, 100*c.PER)
	}
	fmt.Fprintf(&w, "Receive pipeline at %d Mb/s, by the clock\n", r.Scaling[0].Rate)
	row(r.Scaling[0].Speed, "1 core")
	for _, s := range r.Scaling[1:] {
		row(s.Speed, "%d cores, %.2f times one", s.Cores, s.MSps/r.Scaling[0].MSps)
	}

	fmt.Fprintf(&w, "\nViterbi on noisy input: %s Mb per CPU second\n", figure(r.ViterbiMbps))
	fmt.Fprintf(&w, "Sweep at %d Mb/s: %.0f frames per CPU second on awgn, %.0f on tgn-d\n", r.Sweep.Rate, r.Sweep.AWGN, r.Sweep.TGnD)
	for _, s := range r.Scaling[1:] {
		fmt.Fprintf(&w, "Sweep on %d cores, by the clock: %.2f times one\n", s.Cores, s.SweepFrames/r.Scaling[0].SweepFrames)
	}
	fmt.Fprintf(&w, "Latency with %d-sample blocks: median %.2f ms, 99th percentile %.2f ms (%d frames at %d Mb/s)\n",
		radioBlock, r.Latency.MedianMs, r.Latency.P99Ms, r.Latency.Frames, r.Latency.Rate)
	fmt.Fprintf(&w, "\n%s\n", strings.ReplaceAll(r.Verdict.Text, ". ", ".\n"))
	return w.String()
}

var stageNames = [...]string{
	"Transmitter", "  as a pipeline", "  scramble", "  encode, interleave", "  map, IFFT, window",
	"Receiver", "  as a pipeline", "  detect", "  FFT, equalise, demap", "  deinterleave", "  Viterbi", "  descramble, FCS",
}

func (s *Stages) speeds() [len(stageNames)]Speed {
	return [...]Speed{
		s.Transmit, s.TransmitPipeline, s.Scramble, s.Encode, s.Modulate,
		s.Receive, s.ReceivePipeline, s.Detect, s.Equalize, s.Deinterleave, s.Viterbi, s.Descramble,
	}
}

func (r *Report) stageTable(w *strings.Builder, title string, value func(Speed) float64) {
	fmt.Fprintf(w, "\n%-22s", title)
	for _, s := range r.Rates {
		fmt.Fprintf(w, "%5d Mb/s", s.Rate)
	}
	for i, name := range stageNames {
		fmt.Fprintf(w, "\n%-22s", name)
		for _, s := range r.Rates {
			fmt.Fprintf(w, "%10s", figure(value(s.speeds()[i])))
		}
	}
	w.WriteString("\n")
}

// figure keeps at least two significant digits.
func figure(x float64) string {
	switch {
	case x < 1:
		return fmt.Sprintf("%.2g", x)
	case x < 100:
		return fmt.Sprintf("%.1f", x)
	}
	return fmt.Sprintf("%.0f", x)
}
