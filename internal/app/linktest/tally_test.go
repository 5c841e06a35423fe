package linktest

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"os"
	"reflect"
	"testing"

	"github.com/dot11a/dot11a/channel/link"
	"github.com/dot11a/dot11a/phy"
)

func ExampleNewPlan() {
	plan, _ := NewPlan([]float64{54, 6}, []float64{20, 0, 10, 0}, 1000, 500, 20)
	fmt.Printf("%d %d\n", plan.Rates, plan.Gains)
	_, err := NewPlan(nil, []float64{50}, 1000, 500, 20)
	fmt.Println(err)
	// Output:
	// [6 54] [0 10 20]
	// TX gain 50 dB: it runs from 0 to 47 in steps of 1
}

var smallPlan = Plan{Rates: []phy.Rate{phy.Rate6, phy.Rate54}, Gains: []int{0, 5, 47}, Frames: 200, Length: 300}

// The test loses and damages frames itself, so it knows the right counts.
func TestTallyCountsExactly(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	sent, other, tally := newScript(smallPlan, 7), newScript(smallPlan, 8), newTally(smallPlan, 7)
	want := map[[2]int]link.Point{}
	for number := range tally.total() {
		p, point := sent.packet(number), int(number)/smallPlan.Frames
		at := [2]int{int(p.Rate), smallPlan.gain(point)}
		w := want[at]
		w.Frames++
		f := phy.Frame{Rate: p.Rate, PSDU: p.PSDU, SNRdB: float64(at[1]) + 3, EVMdB: -20}
		switch fate := random.IntN(4); {
		case fate == 0 || at[1] == 0:
			w.Missed++
			f.PSDU = other.packet(number).PSDU // a good frame, but not ours
		case fate == 1:
			// Up to a quarter of the bits, which often spoils every copy of the number.
			flips := random.Perm(8 * smallPlan.Length)[:1+random.IntN(600)]
			for _, bit := range flips {
				f.PSDU[bit/8] ^= 1 << (bit % 8)
			}
			f.Status, w.BitErrors = phy.BadFCS, w.BitErrors+int64(len(flips))
			w.FrameErrors++
		}
		want[at] = w
		if tally.frame(&f) && f.Status == phy.OK && tally.frame(&f) {
			t.Fatalf("frame %d counted twice", number)
		}
	}
	tally.skipTo(tally.total())
	points := tally.result(20)
	for _, p := range points {
		w := want[[2]int{int(p.RateMbps), p.TxGainDB}]
		if p.Frames != w.Frames || p.Missed != w.Missed || p.FrameErrors != w.FrameErrors+w.Missed || p.BitErrors != w.BitErrors {
			t.Errorf("%g Mb/s at %d dB: %+v, want %+v", p.RateMbps, p.TxGainDB, p.Point, w)
		}
		if p.SNRdB != float64(p.TxGainDB)+3 || (p.EVMdB == nil) != (p.TxGainDB == 0) {
			t.Errorf("%g Mb/s at %d dB: SNR %g, EVM %v", p.RateMbps, p.TxGainDB, p.SNRdB, p.EVMdB)
		}
	}
	if len(points) != 6 {
		t.Errorf("%d points", len(points))
	}
}

func FuzzNotice(f *testing.F) {
	good := notice{smallPlan, 99, 4, true}
	if got, ok := parseNotice(good.packet().PSDU); !ok || !reflect.DeepEqual(got, good) {
		f.Fatalf("%+v came back as %+v", good, got)
	}
	f.Add(good.packet().PSDU)
	f.Add(notice{Plan{smallPlan.Rates, smallPlan.Gains, 1 << 31, 0}, 1, 9999, false}.packet().PSDU)
	f.Fuzz(func(t *testing.T, psdu []byte) {
		n, ok := parseNotice(psdu)
		if !ok {
			return
		}
		if again, _ := parseNotice(n.packet().PSDU); !reflect.DeepEqual(again, n) {
			t.Errorf("%+v came back as %+v", n, again)
		}
		tally := newTally(n.Plan, 1)
		if p := tally.packet(tally.total() - 1); len(p.PSDU) != n.Length || p.Validate() != nil {
			t.Errorf("%+v has a bad last frame", n)
		}
	})
}

func TestVersion1ResultsOpen(t *testing.T) {
	for _, name := range []string{"testdata/v1.csv", "testdata/v1.json"} {
		data, err := os.ReadFile(name)
		if err != nil {
			t.Fatal(err)
		}
		if r, err := link.Read(bytes.NewReader(data)); err != nil || len(r.Points) != 4 || r.Points[3].RateMbps != 54 {
			t.Errorf("%s: %+v, %v", name, r, err)
		}
	}
}
