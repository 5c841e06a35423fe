package speed

import "fmt"

// headroom is the margin over real time that leaves room for the radio's driver
// and the output.
const headroom = 1.25

// Verdict says whether the receiver keeps up with a radio on a channel that is
// busy without pause.
type Verdict struct {
	KeepsUp bool `json:"keeps_up"` // at 20 MHz
	// WidthMHz is the widest channel that it keeps up with, or 0 for none.
	WidthMHz int `json:"width_mhz"`
	// Cores is the CPU that the slowest kind of traffic takes at 20 MHz, without
	// second passes.
	Cores float64 `json:"cores"`
	Text  string  `json:"text"`
}

func judge(r *Report) Verdict {
	slowest := min(r.ShortFrames.RealTime, r.LongFrames.RealTime, r.NoisyFrames.RealTime, r.Noise.RealTime)
	for _, s := range r.Rates {
		slowest = min(slowest, s.ReceivePipeline.RealTime, s.TransmitPipeline.RealTime)
	}
	all := r.Scaling[len(r.Scaling)-1]
	// What all cores give by the clock, against one CPU second. Other programs
	// that are running make it less.
	gain := min(all.RealTime/r.Rates[len(r.Rates)-1].ReceivePipeline.RealTime, float64(all.Cores))

	v := Verdict{Cores: 1 / slowest}
	for _, width := range []int{5, 10, 20} {
		if slowest*gain >= headroom*float64(width)/realTime {
			v.WidthMHz = width
		}
	}
	v.KeepsUp = v.WidthMHz == realTime
	switch need := fmt.Sprintf("the busiest 20 MHz channel takes %.2f cores, and %.1f were free", v.Cores, gain); {
	case v.WidthMHz == 0:
		v.Text = "This machine does not keep up with a radio on a busy channel: " + need + ". Record first, and decode the file."
	case !v.KeepsUp:
		v.Text = fmt.Sprintf("This machine keeps up with a radio at --width %d: %s. At 20 MHz it needs a quiet channel.", v.WidthMHz, need)
	case r.WeakFrames.RealTime*gain < headroom:
		v.Text = "This machine keeps up with a radio: " + need + ". If the channel is full of weak frames, some get no second pass."
	default:
		v.Text = "This machine keeps up with a radio, weak frames included: " + need + "."
	}
	return v
}
