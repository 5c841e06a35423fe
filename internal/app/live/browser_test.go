package live

import (
	"context"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"

	"github.com/dot11a/dot11a/internal/app/mac"
	"github.com/dot11a/dot11a/phy"
)

// browser starts Debian's Chromium, which can resolve no name and so reaches
// only the test's own server.
func browser(t *testing.T) context.Context {
	t.Helper()
	if testing.Short() {
		t.Skip("starts a browser")
	}
	path, err := exec.LookPath("chromium")
	if err != nil {
		if os.Getenv("CI") == "true" {
			t.Fatal(err)
		}
		t.Skip(err)
	}
	ctx, cancel := context.WithTimeout(context.Background(), 2*time.Minute)
	t.Cleanup(cancel)
	ctx, cancel = chromedp.NewExecAllocator(ctx, append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.ExecPath(path), chromedp.WindowSize(1280, 800), chromedp.WSURLReadTimeout(time.Minute),
		chromedp.DisableGPU, chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"))...)
	t.Cleanup(cancel)
	ctx, cancel = chromedp.NewContext(ctx)
	t.Cleanup(cancel)
	return ctx
}

const inspect = `({
	Source: document.getElementById("source").textContent,
	Cells: [...document.querySelectorAll("#frames td")].map((td) => td.textContent),
	Totals: ["ok", "bad", "lost"].map((id) => document.getElementById(id + "-total").textContent),
	Injected: document.querySelectorAll("img, #frames td *, #source *").length,
	Fetched: performance.getEntriesByType("resource").map((r) => r.name),
	// The trace is the only blue on a canvas.
	Traced: [...document.querySelectorAll("canvas")].map((c) =>
		c.getContext("2d").getImageData(0, 0, c.width, c.height).data.filter((v, i, d) => i % 4 == 2 && v > d[i - 2] + 100).length),
})`

func TestPageInChromium(t *testing.T) {
	const ssid, source = `<img src=x onerror=alert(1)>`, `<b>x</b>.cf32`
	ctx := browser(t)
	s := listen(t, Config{Source: source, FreqHz: 5180e6, Lost: func() int64 { return 1234 }})
	psdu := mac.Beacon{SSID: ssid}.Frame(0)
	header, _ := mac.Parse(psdu)
	frame := phy.Frame{Rate: phy.Rate24, Length: len(psdu), Points: []complex64{1, -1, 1i, -1i}, Channel: [52]complex64(tone(52))}
	s.Samples(tone(10_000))
	s.Frame(&frame, header.String())

	do := func(steps ...chromedp.Action[chromedp.Void]) {
		t.Helper()
		if err := chromedp.Do(ctx, steps...); err != nil {
			t.Fatal(err)
		}
	}
	appears := func(selector string) chromedp.Action[chromedp.Void] {
		return chromedp.Poll[chromedp.Void](`document.querySelector("`+selector+`") != null`, chromedp.WithPollingTimeout(time.Minute))
	}
	do(chromedp.Navigate(s.URL()), appears("#frames td.ok"))
	frame.Status = phy.BadFCS
	s.Frame(&frame, "")
	do(appears("#frames td.bad_fcs"))
	page, err := chromedp.Run(ctx, chromedp.Evaluate[struct {
		Source                 string
		Cells, Totals, Fetched []string
		Injected               int
		Traced                 []int
	}](inspect))
	if err != nil {
		t.Fatal(err)
	}
	_ = s.Close()
	do(appears("#status.trouble"))

	if page.Injected > 0 || !strings.Contains(page.Cells[len(page.Cells)-1], ssid) || !strings.HasPrefix(page.Source, source) {
		t.Errorf("markup did not stay text: %+v", page)
	}
	if want := []string{"1 in all", "1 in all, 50.0%", "1,234 in all"}; !slices.Equal(page.Totals, want) {
		t.Errorf("totals %q, want %q", page.Totals, want)
	}
	if len(page.Traced) != 3 || slices.Min(page.Traced) == 0 {
		t.Errorf("pixels of trace in the plots: %v", page.Traced)
	}
	for _, url := range page.Fetched {
		if !strings.HasPrefix(url, s.URL()) {
			t.Errorf("the page fetched %s", url)
		}
	}
}
