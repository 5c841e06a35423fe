package main

import (
	"fmt"
	"math"
	"math/cmplx"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/dot11a/dot11a/channel/csi"
	"github.com/dot11a/dot11a/internal/app/mac"
	"github.com/dot11a/dot11a/internal/corpus"
	"github.com/dot11a/dot11a/phy"
	"github.com/dot11a/dot11a/sdr"
	"github.com/dot11a/dot11a/sdr/iqfile"
)

// tshark returns the fields of each packet in some capture files, which it joins.
func tshark(t *testing.T, captures []string, fields ...string) []string {
	const fileHeader = 24
	program := corpus.Program(t, "tshark")
	var joined []byte
	for i, name := range captures {
		data, err := os.ReadFile(name)
		check(t, err)
		joined = append(joined, data[min(i, 1)*fileHeader:]...)
	}
	name := filepath.Join(t.TempDir(), "joined.pcap")
	check(t, os.WriteFile(name, joined, 0o644))
	args := []string{"-n", "-r", name, "-o", "wlan.check_checksum:TRUE", "-T", "fields", "-E", "separator=|"}
	for _, f := range fields {
		args = append(args, "-e", f)
	}
	return strings.Fields(string(output(t, program, args...)))
}

func TestCorpus(t *testing.T) {
	want := map[string][]line{}
	total := 0
	for row := range strings.Lines(string(corpus.Read(t, "captures/frames.tsv"))) {
		if f := strings.Split(strings.TrimSuffix(row, "\n"), "\t"); f[2] == "ok" {
			sample, _ := strconv.ParseInt(f[1], 10, 64)
			rate, _ := strconv.ParseFloat(f[3], 64)
			want[f[0]] = append(want[f[0]], line{Sample: sample, Rate: rate, PSDU: f[7]})
			total++
		}
	}
	if total != 333 {
		t.Fatalf("the corpus lists %d good frames", total)
	}
	var captures []string
	var packets []line
	for file, frames := range want {
		captures = append(captures, filepath.Join(t.TempDir(), "a.pcap"))
		got := rxLines(t, corpus.Path(t, "captures/"+file), "--pcap", captures[len(captures)-1])
		for _, w := range frames {
			near := slices.DeleteFunc(slices.Clone(got), func(g line) bool { return max(g.Sample-w.Sample, w.Sample-g.Sample) > 32 })
			if len(near) != 1 || near[0].Status != "ok" || near[0].Rate != w.Rate || near[0].PSDU != w.PSDU {
				t.Errorf("%s: at sample %d got %+v", file, w.Sample, near)
			}
		}
		packets = append(packets, slices.DeleteFunc(got, func(g line) bool { return g.PSDU == "" })...)
	}

	rows := tshark(t, captures, "radiotap.datarate", "wlan.fcs.status", "wlan.ra", "wlan.ta")
	if len(rows) != len(packets) {
		t.Fatalf("tshark finds %d packets, want %d", len(rows), len(packets))
	}
	for i, p := range packets {
		want := fmt.Sprintf("%g|1|%s|%s", p.Rate, p.Receiver, p.Transmitter)
		if p.Receiver == "" {
			want = fmt.Sprintf("%g|1|", p.Rate)
		}
		// This test pattern starts like a frame of 28 bytes, so tshark stops before its FCS.
		if p.PSDU == "0001020304050607080946d76c45" {
			want = fmt.Sprintf("%g||04:05:06:07:08:09|", p.Rate)
		}
		if p.Status == "ok" && rows[i] != want && (p.Receiver != "" || !strings.HasPrefix(rows[i], want)) {
			t.Errorf("tshark reads %s for %+v", rows[i], p)
		}
	}
}

func TestWiresharkReadsWhatWeSend(t *testing.T) {
	dir := t.TempDir()
	check(t, os.WriteFile(filepath.Join(dir, "bad.hex"), fmt.Appendf(nil, "%x00", mac.DataFrame(0, nil)), 0o644))
	var captures []string
	for i, flags := range [][2]string{
		{"--beacon lab --rate 6 --wifi-channel 36", ""},
		{"--beacon lab --rate 4.5 --wifi-channel 178", "--width=10"},
		{"--frames 1 --rate 54 --wifi-channel 6", ""},
		{"--psdu " + filepath.Join(dir, "bad.hex") + " --rate 2.25 --wifi-channel 172", "--width=5"},
	} {
		recording := filepath.Join(dir, "a.sigmf")
		captures = append(captures, filepath.Join(dir, fmt.Sprint(i, ".pcap")))
		output(t, "txrx", append(strings.Fields("tx "+flags[0]+" "+flags[1]), "-o", recording)...)
		check(t, os.WriteFile(captures[i], output(t, "txrx", append(strings.Fields("rx --pcap - "+flags[1]), recording)...), 0o644))
	}
	got := tshark(t, captures, "frame.time_epoch", "radiotap.mactime", "radiotap.datarate", "radiotap.channel.freq", "radiotap.channel.flags",
		"radiotap.flags.badfcs", "wlan.fcs.status", "wlan.ssid", "_ws.malformed", "_ws.expert.severity")
	want := []string{
		"0.000016000|36|6|5180|0x0140|0|1|6c6162||",
		"0.000032000|72|4.5|5890|0x4140|0|1|6c6162||",
		"0.000016000|36|54|2437|0x00c0|0|1|||",
		"0.000064000|144||5860|0x8140|1|0|",
	}
	// Releases of tshark differ in how they print a flag and an SSID.
	plain := strings.NewReplacer("True", "1", "False", "0", "lab", "6c6162")
	if len(got) < len(want) || !slices.EqualFunc(got[:len(want)], want, func(g, w string) bool {
		return plain.Replace(g) == w || !strings.HasSuffix(w, "||") && strings.HasPrefix(plain.Replace(g), w)
	}) {
		t.Errorf("tshark reads %q, want %q", got, want)
	}
}

func TestEveryFormatAndRateGivesTheSameFrames(t *testing.T) {
	t.Chdir(t.TempDir())
	const frames = "tx --rate 54 --frames 3 --length 300 --snr 30 -o "
	output(t, "txrx", strings.Fields(frames+"a.cf32")...)
	want := rxLines(t, "a.cf32")
	for _, c := range []struct {
		tx, rx string
		ratio  float64
	}{
		{"a.cs16", "a.cs16", 1},
		{"a.CU8", "a.CU8", 1},
		{"a.cs8", "a.cs8", 1},
		{"a.bin --format cs8", "a.bin --format CS8", 1},
		{"a.sigmf-meta --format cu32_be", "a.sigmf-data", 1},
		{"a.sigmf --sample-rate 25e6", "a.sigmf", 1.25},
		{"a.wav --sample-rate 30.72M", "a.wav", 1.536},
		{"a.fc32 --sample-rate 40e6 --offset -5e6", "a.fc32 --sample-rate 40e6 --offset -5e6", 2},
		{"a.sigmf --sample-rate 61.44M --freq 5200M --offset 20M", "a.sigmf --wifi-channel 44", 3.072},
	} {
		output(t, "txrx", strings.Fields(frames+c.tx)...)
		got := rxLines(t, strings.Fields(c.rx)...)
		if len(got) != 3 || !slices.EqualFunc(got, want, func(g, w line) bool {
			return g.Status == "ok" && g.PSDU == w.PSDU && math.Abs(float64(g.Sample)/c.ratio-float64(w.Sample)) < 1 && math.Abs(g.Power-w.Power) < 0.1
		}) {
			t.Errorf("%s gives %+.20v", c.rx, got)
		}
	}
}

func TestGainStepsAreTakenOutOfTheCSI(t *testing.T) {
	t.Chdir(t.TempDir())
	frame, err := phy.Encode(make([]complex64, 200), phy.Packet{Rate: phy.Rate12, PSDU: mac.DataFrame(0, nil)})
	check(t, err)
	w, err := iqfile.Create("a.sigmf", iqfile.Config{SampleRate: 20e6})
	check(t, err)
	// The middle frame comes while the gain is changing.
	for _, s := range []sdr.Segment{{GainDB: 40, HasGain: true, Time: time.Unix(1e9, 0)}, {GainDB: 34}, {GainDB: 28, HasGain: true, Lost: 20e6}} {
		scaled := slices.Clone(frame)
		for i := range scaled {
			scaled[i] *= complex(float32(math.Pow(10, (s.GainDB-40)/20)), 0)
		}
		w.StartSegment(s)
		_, err = w.Write(scaled)
		check(t, err)
	}
	check(t, w.Close())

	got := rxLines(t, "a.sigmf", "--csi", "a.csv", "--record", "b.sigmf")
	if len(got) != 3 || *got[0].Gain != 40 || got[1].Gain != nil || *got[2].Gain != 28 || int(got[2].Seconds) != 1 {
		t.Fatalf("got %+v", got)
	}
	if again := rxLines(t, "b.sigmf"); *again[2].Gain != 28 || again[2].Seconds != got[2].Seconds {
		t.Errorf("its recording gives %+v", again)
	}
	set, err := csi.ReadFile("a.csv")
	check(t, err)
	if len(set.Rows) != 2 {
		t.Fatalf("%d rows", len(set.Rows))
	}
	for _, row := range set.Rows {
		if dB := 20 * math.Log10(cmplx.Abs(row[10])); math.Abs(dB-(phy.DefaultLevel-40)) > 0.5 {
			t.Errorf("a row is at %.2f dB", dB)
		}
	}
}
