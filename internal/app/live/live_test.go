package live

import (
	"encoding/json"
	"fmt"
	"io"
	"math"
	"math/cmplx"
	"net"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/dot11a/dot11a/phy"
)

func listen(t testing.TB, config Config) *Server {
	t.Helper()
	s, err := Listen("0", config)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = s.Close() })
	return s
}

func request(t *testing.T, s *Server, method, path, host string) (status int, body []byte) {
	t.Helper()
	r, err := http.NewRequestWithContext(t.Context(), method, s.URL()+path, nil)
	if err != nil {
		t.Fatal(err)
	}
	r.Host, r.Close = host, true
	reply, err := http.DefaultClient.Do(r)
	if err != nil {
		t.Fatal(err)
	}
	defer reply.Body.Close()
	if body, err = io.ReadAll(reply.Body); err != nil {
		t.Fatal(err)
	}
	return reply.StatusCode, body
}

func poll(t *testing.T, s *Server) state {
	t.Helper()
	_, body := request(t, s, http.MethodGet, "state.json", "")
	var st state
	if err := json.Unmarshal(body, &st); err != nil {
		t.Fatalf("%v: %s", err, body)
	}
	return st
}

// tone is at -20 dBFS, an eighth of the sample rate above the centre.
func tone(n int) []complex64 {
	x := make([]complex64, n)
	for i := range x {
		x[i] = complex64(cmplx.Rect(0.1, 2*math.Pi*float64(i)/8))
	}
	return x
}

func Example() {
	page, err := Listen("127.0.0.1:0", Config{Source: "capture.cf32"})
	if err != nil {
		panic(err)
	}
	defer page.Close()
	page.Samples(make([]complex64, 4096))
	page.Frame(&phy.Frame{Rate: phy.Rate6, Length: 14}, "ack")
	fmt.Println(strings.HasPrefix(page.URL(), "http://127.0.0.1:"))
	// Output: true
}

func TestSpectrumShowsAToneWhateverTheBlockSize(t *testing.T) {
	for _, size := range []int{100, excerptStride, 50_001} {
		s := listen(t, Config{})
		for block := range slices.Chunk(tone(100_000), size) {
			s.Samples(block)
		}
		st := poll(t, s)
		power := 0.0
		for _, dB := range st.SpectrumDB {
			power += math.Pow(10, float64(dB)/10)
		}
		peak := slices.Index(st.SpectrumDB, slices.Max(st.SpectrumDB))
		if peak != excerptLen/2+excerptLen/8 || math.Abs(power-0.01) > 1e-4 || st.SpectrumDB[10] > -90 || st.Samples != 100_000 {
			t.Errorf("blocks of %d: peak in bin %d, power %g, far bin %g dB", size, peak, power, st.SpectrumDB[10])
		}
	}
}

func TestShortRecordingHasASpectrum(t *testing.T) {
	s := listen(t, Config{})
	s.Samples(append(make([]complex64, 320), tone(1000)...))
	if peak := slices.Max(poll(t, s).SpectrumDB); peak < -25 {
		t.Errorf("the peak is at %g dB", peak)
	}
}

func TestStateKeepsTheLatestFramesAndSurvivesNaN(t *testing.T) {
	s := listen(t, Config{Width: 10, Lost: func() int64 { return 7 }})
	nan := complex(float32(math.NaN()), 0)
	s.Samples(slices.Repeat([]complex64{nan}, excerptLen))
	for i := range 40 {
		f := phy.Frame{Length: i, Rate: phy.Rate54, Status: phy.Status(i % 4), Points: []complex64{complex(float32(i), 0), nan}}
		s.Frame(&f, "")
		clear(f.Points)
	}
	st := poll(t, s)
	if st.Frames != 40 || st.OK != 10 || st.BadFCS != 10 || st.Lost != 7 || len(st.Latest) != maxRows {
		t.Fatalf("counted %+v", st)
	}
	if st.Latest[0].Length != 39 || st.Latest[0].RateMbps != 27 || st.Shown.Length != 37 || st.Points[0][0] != 37 {
		t.Errorf("newest %+v, shown %+v, points %v", st.Latest[0], st.Shown, st.Points)
	}
}

func TestOnlyReadsFromKnownHostsAreServed(t *testing.T) {
	s := listen(t, Config{})
	if !s.address.Addr().IsLoopback() {
		t.Fatalf("listening on %v", s.address)
	}
	for _, c := range []struct {
		method, host string
		want         int
	}{
		{http.MethodGet, "", http.StatusOK},
		{http.MethodGet, "LocalHost:9000", http.StatusOK},
		{http.MethodGet, "[::1]", http.StatusOK},
		{http.MethodGet, "rebound.example:8080", http.StatusForbidden},
		{http.MethodGet, "localhost.example", http.StatusForbidden},
		{http.MethodGet, "192.0.2.1", http.StatusForbidden},
		{http.MethodPost, "", http.StatusMethodNotAllowed},
		{http.MethodDelete, "", http.StatusMethodNotAllowed},
	} {
		for _, path := range []string{"", "state.json"} {
			if got, _ := request(t, s, c.method, path, c.host); got != c.want {
				t.Errorf("%s /%s with Host %q: status %d, want %d", c.method, path, c.host, got, c.want)
			}
		}
	}
	everywhere := Server{host: "0.0.0.0"}
	if !everywhere.knowsHost("192.0.2.1:80") || everywhere.knowsHost("rebound.example") {
		t.Error("on every interface, addresses must pass and strange names must not")
	}
}

func TestBadAddress(t *testing.T) {
	taken := listen(t, Config{}).address.String()
	for _, addr := range []string{"http://127.0.0.1:8080/", "localhost", "127.0.0.1:99999", taken} {
		if _, err := Listen(addr, Config{}); err == nil || !strings.Contains(err.Error(), "address") {
			t.Errorf("Listen(%q) = %v", addr, err)
		}
	}
}

// The page is stuck in the middle of a reply, and the receiver goes on.
func TestStuckRequestDoesNotHoldUpTheReceiver(t *testing.T) {
	entered, release := make(chan struct{}), make(chan struct{})
	defer close(release)
	s := listen(t, Config{Lost: func() int64 {
		close(entered)
		<-release
		return 0
	}})
	browser, err := net.Dial("tcp", s.address.String())
	if err != nil {
		t.Fatal(err)
	}
	defer browser.Close()
	fmt.Fprint(browser, "GET /state.json HTTP/1.1\r\nHost: localhost\r\n\r\n")
	<-entered

	block, frame := tone(1<<16), &phy.Frame{Rate: phy.Rate6, Points: tone(5000)}
	allocations := testing.AllocsPerRun(100, func() {
		s.Samples(block)
		s.Frame(frame, "beacon")
	})
	if frames := s.latest.copy().frames; allocations > 0 || frames != 101 {
		t.Errorf("%d frames shown, with %g allocations each", frames, allocations)
	}
}

func BenchmarkSamples(b *testing.B) {
	s, block := listen(b, Config{}), tone(1<<17)
	for b.Loop() {
		s.Samples(block)
	}
	b.ReportMetric(float64(b.N*len(block))/b.Elapsed().Seconds()/1e6, "MS/s")
}
