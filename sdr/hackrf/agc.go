package hackrf

import "math"

// The levels that the automatic gain aims at, in dBFS. The 8 bits' own noise is
// at -50.
const (
	targetPeak = -14 // the loudest frames: 7 standard deviations from a limit
	// The noise is raised no further than this. On an idle channel it stays low,
	// to leave room for a first strong frame.
	floorWithFrames = -30
	floorWhenIdle   = -39

	deadBand = 4  // dB of error that is left alone
	maxRise  = 12 // dB in one step
	lullRise = 4  // dB above the floor that still counts as quiet
)

// The automatic gain's times, in seconds of samples.
const (
	// listenTime passes before each rise, so that a beacon can be heard.
	listenTime = 0.11
	// memoryTime is the least time for which a loud frame holds the gain down.
	memoryTime = 0.6
)

// evidence is what was heard in a stretch of time.
type evidence struct {
	peak   float64 // dBFS, as it would be at the present gain
	floor  float64
	frames bool
}

var noEvidence = evidence{peak: math.Inf(-1), floor: math.Inf(1)}

// agc decides the receiver's gain. It only decides: its owner moves the radio.
type agc struct {
	gain               int // dB, LNA plus VGA
	settling, headroom bool

	recent, older evidence
	age           float64 // of recent

	// Since the last step:
	listened      float64
	heard, failed bool // a frame has arrived; one has failed its FCS
}

func newAGC(c RxConfig) *agc {
	return &agc{gain: DefaultGains().total(), settling: c.Settling, headroom: c.Headroom, recent: noEvidence, older: noEvidence}
}

// frame takes a frame that was received at the present gain.
func (a *agc) frame(powerDBFS, snrDB float64, ok bool) {
	a.recent.frames = true
	a.recent.peak = max(a.recent.peak, powerDBFS)
	if ok {
		// This finds the noise even where frames leave no gaps.
		a.recent.floor = min(a.recent.floor, powerDBFS-snrDB)
	}
	a.heard, a.failed = true, a.failed || !ok
}

// buffer takes the level of a buffer that was received at the present gain, and
// returns the step, in dB, to make now. live says that no later buffer is
// waiting, so that this one's end is as near to the present as can be known.
func (a *agc) buffer(l level, seconds float64, live bool) int {
	if a.age += seconds; a.age > memoryTime {
		a.older, a.recent, a.age = a.recent, noEvidence, 0
	}
	a.listened += seconds
	a.recent.peak = max(a.recent.peak, l.peak)
	a.recent.floor = min(a.recent.floor, l.floor)

	step := a.wanted()
	if step > 0 && a.listened < listenTime && !a.settling {
		return 0
	}
	// A step inside a frame spoils it. So a step waits for a lull, unless the
	// present gain is spoiling frames already.
	lull := live && l.tail < min(a.recent.floor, a.older.floor)+lullRise
	if lull || a.settling || l.clipped > 0 || a.failed {
		return step
	}
	return 0
}

// wanted returns the step that the evidence calls for.
func (a *agc) wanted() int {
	highestFloor := float64(floorWhenIdle)
	if (a.recent.frames || a.older.frames) && !a.headroom {
		highestFloor = floorWithFrames
	}
	step := targetPeak - max(a.recent.peak, a.older.peak)
	if step > 0 {
		step = max(0, min(step, maxRise, highestFloor-min(a.recent.floor, a.older.floor)))
	}
	if math.Abs(step) < deadBand {
		return 0
	}
	gain := a.gain + vgaStep*int(math.Floor(step/vgaStep))
	return min(max(gain, 0), maxLNA+maxVGA) - a.gain
}

// settled reports whether frames are arriving at a gain that suits them.
func (a *agc) settled() bool { return a.heard && a.listened > 0 && a.wanted() == 0 }

// move records a step, and returns the settings for the new gain: about half in
// each stage.
func (a *agc) move(step int) Gains {
	a.gain += step
	for _, e := range []*evidence{&a.recent, &a.older} {
		// The floor may have been the converter's, which does not move.
		e.peak, e.floor = e.peak+float64(step), noEvidence.floor
	}
	a.listened, a.heard, a.failed = 0, false, false
	lna := min((a.gain+lnaStep)/(2*lnaStep)*lnaStep, maxLNA)
	return Gains{LNA: lna, VGA: a.gain - lna}
}
