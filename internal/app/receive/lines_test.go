package receive

import (
	"encoding/json"
	"fmt"
	"math"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/dot11a/dot11a/internal/app/endpoint"
	"github.com/dot11a/dot11a/internal/app/mac"
	"github.com/dot11a/dot11a/phy"
)

func heard(psdu []byte) *endpoint.Heard {
	h := &endpoint.Heard{Start: 1 << 40, Elapsed: 1500 * time.Microsecond, Frame: phy.Frame{
		Rate: phy.Rate9, Length: len(psdu), PSDU: psdu, SNRdB: 21.04, CFOHz: -35308, PowerDBFS: -28.7,
	}}
	h.Header, h.HasHeader = mac.Parse(psdu)
	return h
}

func Example_line() {
	fmt.Printf("%s", appendText(nil, heard([]byte("\xd4\x00\x00\x00abcdefFCS!")), 10, false))
	// Output: 0.001500 s  ok         4.5 Mb/s   14 B  SNR  21.0 dB  CFO  -35.3 kHz  -28.7 dBFS  ack > 61:62:63:64:65:66
}

func TestFixedAgainstStrconv(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for range 2000 {
		x, decimals := random.NormFloat64()*math.Pow10(random.IntN(7)-3), random.IntN(10)
		want := strconv.FormatFloat(x, 'f', decimals, 64)
		if strings.Trim(want, "-0.") == "" {
			want = strings.TrimPrefix(want, "-")
		}
		if got := string(appendFixed(nil, x, decimals)); got != want {
			t.Fatalf("%v to %d decimals is %s, want %s", x, decimals, got, want)
		}
	}
}

func TestJSONIsValidAndSafe(t *testing.T) {
	const ssid = "\"\\\x1b\u009b\u202e<b>😀"
	psdu := mac.Beacon{SSID: ssid}.Frame(0)
	line := appendJSON(nil, heard(psdu), 5)
	var got struct {
		Sample     int64
		SSID, PSDU string
		Rate       float64 `json:"rate_mbps"`
	}
	if err := json.Unmarshal(line, &got); err != nil || got.Sample != 1<<40 || got.SSID != ssid || got.Rate != 2.25 || got.PSDU != fmt.Sprintf("%x", psdu) {
		t.Errorf("%s gives %+v, %v", line, got, err)
	}
	if strings.ContainsAny(string(line), "\x1b\u009b\u202e") {
		t.Errorf("%q has a control character", line)
	}
}

func BenchmarkJSON(b *testing.B) {
	h := heard(mac.DataFrame(0, make([]byte, 1000)))
	var line []byte
	for b.Loop() {
		line = appendJSON(line[:0], h, 20)
	}
}
