package speed

import (
	"io"
	"runtime"
	"slices"
	"time"

	"gonum.org/v1/gonum/stat"

	"github.com/dot11a/dot11a/phy"
)

// radioBlock is the number of samples that the paced source gives at a time.
const radioBlock = 4096

// Latency is the time from the block that holds a frame's last sample being due,
// at 20 MS/s, to the frame leaving the streaming receiver.
type Latency struct {
	Rate     phy.Rate `json:"rate_mbps"`
	Frames   int      `json:"frames"`
	MedianMs float64  `json:"median_ms"`
	P99Ms    float64  `json:"p99_ms"`
}

// pacedSource gives each block of its samples when a radio would.
type pacedSource struct {
	*replay
	start time.Duration
}

// due returns the time at which the block that holds a sample is complete.
func (p pacedSource) due(sample int) time.Duration {
	return p.start + time.Duration(sample/radioBlock+1)*radioBlock*time.Microsecond/realTime
}

func (p pacedSource) Read(dst []complex64) (int, error) {
	if p.next == p.total {
		return 0, io.EOF
	}
	// A sleep is coarser than a block.
	for wallTime() < p.due(p.next) {
		runtime.Gosched()
	}
	return p.replay.Read(dst[:min(len(dst), radioBlock-p.next%radioBlock)])
}

func (b *bench) latency(rate phy.Rate) Latency {
	t := b.traffic(rate, b.Length, 1)
	times := 1 + int(10*b.Time.Microseconds())*realTime/len(t.sent)
	source := pacedSource{newReplay(t.received, times), wallTime()}
	var ms []float64
	b.stream(b.rx, source, func(f phy.Frame) {
		last := int(f.Sample) + rate.Samples(f.Length) - 1
		ms = append(ms, 1000*(wallTime()-source.due(last)).Seconds())
	})
	if len(ms) == 0 {
		return Latency{}
	}
	slices.Sort(ms)
	return Latency{rate, len(ms), stat.Quantile(0.5, stat.Empirical, ms, nil), stat.Quantile(0.99, stat.Empirical, ms, nil)}
}
