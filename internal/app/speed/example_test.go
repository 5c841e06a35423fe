package speed_test

import (
	"context"
	"fmt"
	"log"
	"time"

	"github.com/dot11a/dot11a/internal/app/speed"
	"github.com/dot11a/dot11a/phy"
)

func ExampleRun() {
	config := speed.Config{Rates: []phy.Rate{phy.Rate6}, Length: 14, Time: time.Millisecond}
	report, err := speed.Run(context.Background(), config)
	if err != nil {
		log.Fatal(err)
	}
	s := report.Rates[0]
	fmt.Println(s.Rate, "Mb/s was timed:", s.Transmit.MSps > 0 && s.Receive.MSps > 0)
	// Output: 6 Mb/s was timed: true
}
