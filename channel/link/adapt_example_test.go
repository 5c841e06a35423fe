package link_test

import (
	"context"
	"fmt"
	"log"

	"github.com/dot11a/dot11a/channel/link"
	"github.com/dot11a/dot11a/phy"
)

func ExamplePredictor_PER() {
	// Two channels of the same mean power.
	flat, notched := []complex128{1, 1, 1, 1}, []complex128{1.15, 1.15, 1.15, 0.18}
	p := link.DefaultPredictor()
	fmt.Printf("%.1f %.1f\n", p.PER(phy.Rate54, 1000, flat, 17.5), p.PER(phy.Rate54, 1000, notched, 17.5))
	// Output: 0.0 1.0
}

// threshold is a rate controller that trusts the last acknowledgement.
type threshold struct{ snrDB float64 }

func (t *threshold) Learn(f link.Feedback) { t.snrDB = f.SNRdB }

func (t *threshold) Rate() phy.Rate {
	if t.snrDB > 20 {
		return phy.Rate54
	}
	return phy.Rate12
}

func ExampleAdapt() {
	mine := link.Contender{Name: "threshold", New: func() link.Controller { return new(threshold) }}
	c, err := link.Adapt(context.Background(), link.AdaptSettings{SNRdB: 25, Length: 1000, TestS: 1, Others: []link.Contender{mine}})
	if err != nil {
		log.Fatal(err)
	}
	last := c.Predicted[len(c.Predicted)-1]
	fmt.Printf("%s: %.0f Mb/s\n", last.Controller, last.GoodputMbps)
	// Output: threshold: 24 Mb/s
}
