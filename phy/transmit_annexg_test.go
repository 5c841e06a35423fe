package phy

import (
	"bytes"
	"encoding/binary"
	"encoding/hex"
	"fmt"
	"math"
	"strconv"
	"strings"
	"testing"

	"github.com/dot11a/dot11a/internal/corpus"
	"github.com/dot11a/dot11a/internal/kernel"
	"github.com/dot11a/dot11a/phy/coding"
	"github.com/dot11a/dot11a/phy/ofdm"
)

// standardPower is the mean power of the standard's waveforms, whose inverse
// transform has the factor 1/64.
const standardPower = 52.0 / 4096

// txStages is the output of each stage of the transmitter for one field. Bits
// are the characters 0 and 1, in the order sent.
type txStages struct {
	input, coded, interleaved string
	spectra                   []complex64 // 64 for each symbol
}

func bitString(packed []byte, n int) string {
	text := make([]byte, n)
	for i := range text {
		text[i] = '0' + packed[i/8]>>(i%8)&1
	}
	return string(text)
}

func traceField(data []byte, s coding.Scheme, first, symbols int) txStages {
	e := coding.NewEncoder(ofdm.DataBins)
	out := txStages{
		input: bitString(data, symbols*s.DataBits()),
		coded: bitString(e.Convolve(data, s, symbols), symbols*s.CodedBits()),
	}
	for i, labels := range e.Encode(nil, data, s, symbols) {
		for _, bin := range ofdm.DataBins {
			out.interleaved += bitString(labels[bin:], s.Bits)
		}
		var spectrum ofdm.Bins
		ofdm.Map(&spectrum, &labels, s.Bits, first+i)
		out.spectra = append(out.spectra, binValues(&spectrum)...)
	}
	return out
}

// tracePacket returns DATA before the scrambler, and the stages of both fields.
func tracePacket(p Packet) (plain string, signal, data txStages) {
	field, symbols := signalField(p.Rate, len(p.PSDU)), p.Rate.Symbols(len(p.PSDU))
	signal = traceField(field[:], Rate6.Scheme(), 0, 1)
	data = traceField(dataField(nil, p), p.Rate.Scheme(), 1, symbols)
	return bitString(dataField(nil, Packet{Rate: p.Rate, PSDU: p.PSDU}), len(data.input)), signal, data
}

func binValues(b *ofdm.Bins) []complex64 {
	values := make([]complex64, ofdm.Size)
	for i := range values {
		values[i] = b.At(i)
	}
	return values
}

// standardWaveform returns a frame and its tail at the standard's scale.
func standardWaveform(t *testing.T, p Packet) []complex64 {
	t.Helper()
	samples, err := newTransmitter(TxConfig{Gap: 1, LevelDBFS: 10 * math.Log10(standardPower)}).Append(nil, p)
	if err != nil {
		t.Fatal(err)
	}
	return samples
}

func withoutSpace(text []byte) string { return strings.Join(strings.Fields(string(text)), "") }

// parseTable reads lines of "index re im".
func parseTable(t *testing.T, text string) (values []complex64) {
	t.Helper()
	for line := range strings.Lines(text) {
		var index int
		var re, im float32
		if _, err := fmt.Sscan(line, &index, &re, &im); err != nil {
			t.Fatalf("%q: %v", line, err)
		}
		values = append(values, complex(re, im))
	}
	return values
}

// requireNear compares the real and the imaginary parts.
func requireNear(t *testing.T, name string, got, want []complex64, tolerance float64) {
	t.Helper()
	if len(got) != len(want) {
		t.Fatalf("%s: %d values, want %d", name, len(got), len(want))
	}
	for i := range got {
		if d := complex128(got[i] - want[i]); !(max(math.Abs(real(d)), math.Abs(imag(d))) <= tolerance) {
			t.Fatalf("%s: value %d is %v, want %v", name, i, got[i], want[i])
		}
	}
}

func atEveryKernelLevel(t *testing.T, test func(t *testing.T)) {
	t.Helper()
	for _, l := range kernel.Supported() {
		t.Run(l.String(), func(t *testing.T) {
			defer kernel.Use(l)()
			test(t)
		})
	}
}

func annexPacket(t *testing.T, name string) Packet {
	t.Helper()
	psdu, err := hex.DecodeString(withoutSpace(corpus.Read(t, "annexg/"+name+".txt")))
	if err != nil {
		t.Fatal(err)
	}
	return Packet{Rate: Rate36, PSDU: psdu, ScramblerSeed: 0b1011101}
}

func TestAnnexGBits(t *testing.T) {
	atEveryKernelLevel(t, func(t *testing.T) {
		plain, signal, data := tracePacket(annexPacket(t, "g01_message"))
		_, _, revised := tracePacket(annexPacket(t, "i01_message"))
		for name, got := range map[string]string{
			"g07_signal_bits":         signal.input,
			"g08_signal_coded":        signal.coded,
			"g09_signal_interleaved":  signal.interleaved,
			"g13_data_first144":       plain[:144],
			"g14_data_last144":        plain[len(plain)-144:],
			"g16_scrambled_first144":  data.input[:144],
			"g17_scrambled_last144":   data.input[len(plain)-144:],
			"g18_coded_symbol1":       data.coded[:192],
			"g21_interleaved_symbol1": data.interleaved[:192],
			"i15_scrambled_all":       revised.input,
			"i16_coded_all":           revised.coded,
		} {
			if want := withoutSpace(corpus.Read(t, "annexg/"+name+".txt")); got != want {
				t.Errorf("%s:\n got %s\nwant %s", name, got, want)
			}
		}
	})
}

func TestAnnexGSamples(t *testing.T) {
	atEveryKernelLevel(t, func(t *testing.T) {
		table := func(name string) []complex64 {
			return parseTable(t, string(corpus.Read(t, "annexg/"+name+".txt")))
		}
		p := annexPacket(t, "g01_message")
		_, signal, data := tracePacket(p)
		packet := standardWaveform(t, p)
		for name, got := range map[string][]complex64{
			"g02_short_freq":        binValues(&ofdm.ShortTraining),
			"g03_short_ifft":        packet[64:128],
			"g05_long_freq":         binValues(&ofdm.LongTraining),
			"g11_signal_freq":       signal.spectra,
			"g22_data_symbol1_freq": data.spectra[:64],
			"g24_packet":            packet,
		} {
			requireNear(t, name, got, table(name), 0.00051) // three decimals
		}
		// Each field's table has its own halves of the two samples that it shares.
		short, long, header := table("g04_short_time"), table("g06_long_time"), table("g12_signal_time")
		requireNear(t, "g04_short_time", packet[:160], short[:160], 0.00051)
		requireNear(t, "g06_long_time", packet[161:320], long[1:160], 0.00051)
		requireNear(t, "g12_signal_time", packet[321:400], header[1:80], 0.00051)
		requireNear(t, "overlaps", []complex64{packet[160], packet[320], packet[336] / 2},
			[]complex64{short[160] + long[0], long[160] + header[0], header[80]}, 0.00102)
	})
}

func TestAnnexGCheckSequence(t *testing.T) {
	misprinted, revised := annexPacket(t, "g01_message").PSDU, annexPacket(t, "i01_message").PSDU
	if ValidFCS(misprinted) || !ValidFCS(revised) {
		t.Errorf("ValidFCS = %v for the 1999 edition and %v for 2020", ValidFCS(misprinted), ValidFCS(revised))
	}
	if got := AppendFCS(misprinted[:96]); !bytes.Equal(got, revised) {
		t.Errorf("AppendFCS ends with %x, want %x", got[96:], revised[96:])
	}
}

func TestLib80211Waveforms(t *testing.T) {
	atEveryKernelLevel(t, func(t *testing.T) {
		rates := map[Rate]bool{}
		for line := range strings.Lines(string(corpus.Read(t, "captures/frames.tsv"))) {
			row := strings.Split(strings.TrimSpace(line), "\t")
			if !strings.HasPrefix(row[0], "smar10s_lib80211/") {
				continue
			}
			rate, _ := strconv.Atoi(row[3])
			seed, _ := strconv.Atoi(row[5])
			psdu, _ := hex.DecodeString(row[7])
			got := standardWaveform(t, Packet{Rate(rate), psdu, uint8(seed)})
			raw := corpus.Read(t, "captures/"+row[0])
			want := make([]complex64, len(raw)/8, len(raw)/8+1)
			if _, err := binary.Decode(raw, binary.LittleEndian, want); err != nil {
				t.Fatal(err)
			}
			// lib80211 has no window. A field would go on with the sample one period back.
			want = append(want, 0)
			want[0] /= 2
			for n := len(want) - 1; n >= 160; n -= ofdm.SymbolLen {
				if n != 240 {
					want[n] = (want[n] + want[n-ofdm.Size]) / 2
				}
			}
			requireNear(t, row[0], got, want, 2e-6)
			rates[Rate(rate)] = true
		}
		if len(rates) != 8 {
			t.Errorf("compared %d rates, want 8", len(rates))
		}
	})
}
