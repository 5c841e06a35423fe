package receive

import (
	"encoding/json"
	"math"
	"strconv"

	"github.com/dot11a/dot11a/internal/app/endpoint"
	"github.com/dot11a/dot11a/internal/app/mac"
	"github.com/dot11a/dot11a/internal/kernel"
	"github.com/dot11a/dot11a/phy"
)

// Lines are built by hand because fmt and encoding/json would take longer over a
// short frame than the receiver does.

// appendFixed appends x with the given number of decimals.
func appendFixed(dst []byte, x float64, decimals int) []byte {
	unit := int64(math.Pow10(decimals))
	n := int64(math.Round(x * float64(unit)))
	if n < 0 {
		dst, n = append(dst, '-'), -n
	}
	dst = strconv.AppendInt(dst, n/unit, 10)
	if decimals == 0 {
		return dst
	}
	// The leading 1 keeps the zeros, and becomes the point.
	point := len(dst)
	dst = strconv.AppendInt(dst, unit+n%unit, 10)
	dst[point] = '.'
	return dst
}

func appendRate(dst []byte, r phy.Rate, w phy.Width) []byte {
	mbps, decimals := r.Mbps(w), 0
	for x := mbps; x != math.Trunc(x); x *= 10 {
		decimals++
	}
	return appendFixed(dst, mbps, decimals)
}

// appendJSON appends a frame as one line of JSON.
func appendJSON(dst []byte, h *endpoint.Heard, w phy.Width) []byte {
	dst = strconv.AppendInt(append(dst, `{"sample":`...), h.Start, 10)
	dst = appendFixed(append(dst, `,"time_s":`...), h.Elapsed.Seconds(), 9)
	dst = append(append(dst, `,"status":"`...), h.Status.String()...)
	dst = appendRate(append(dst, `","rate_mbps":`...), h.Rate, w)
	dst = strconv.AppendInt(append(dst, `,"length":`...), int64(h.Length), 10)
	dst = appendFixed(append(dst, `,"snr_db":`...), h.SNRdB, 2)
	dst = appendFixed(append(dst, `,"cfo_hz":`...), h.CFOHz, 1)
	dst = appendFixed(append(dst, `,"clock_ppm":`...), h.ClockPPM, 2)
	dst = appendFixed(append(dst, `,"evm_db":`...), h.EVMdB, 2)
	dst = appendFixed(append(dst, `,"power_dbfs":`...), h.PowerDBFS, 2)
	if h.HasGain {
		dst = appendFixed(append(dst, `,"gain_db":`...), h.GainDB, 1)
	}
	dst = strconv.AppendInt(append(dst, `,"scrambler_seed":`...), int64(h.ScramblerSeed), 10)
	dst = strconv.AppendBool(append(dst, `,"repaired":`...), h.Repaired)
	if h.HasHeader {
		dst = append(append(dst, `,"type":"`...), h.Header.Type...)
		dst = h.Header.Receiver.Append(append(dst, `","receiver":"`...))
		if h.Header.Transmitter != (mac.Address{}) {
			dst = h.Header.Transmitter.Append(append(dst, `","transmitter":"`...))
		}
		dst = append(dst, '"')
		if h.Header.HasSSID {
			dst = appendString(append(dst, `,"ssid":`...), h.Header.SSID)
		}
	}
	dst = kernel.AppendHex(append(dst, `,"psdu":"`...), h.PSDU)
	return append(dst, "\"}\n"...)
}

// appendString appends s as a JSON string that is also safe in a terminal.
func appendString(dst []byte, s string) []byte {
	quoted, _ := json.Marshal(s) // a string cannot fail
	for _, r := range string(quoted) {
		if strconv.IsGraphic(r) || r > 0xffff {
			dst = append(dst, string(r)...)
		} else {
			dst = kernel.AppendHex(append(dst, `\u`...), []byte{byte(r >> 8), byte(r)})
		}
	}
	return dst
}

// alignRight pads what was appended after start, on its left, to a width.
func alignRight(dst []byte, start, width int) []byte {
	const spaces = "            "
	pad := max(width-(len(dst)-start), 0)
	dst = append(dst, spaces[:pad]...)
	copy(dst[start+pad:], dst[start:])
	copy(dst[start:], spaces[:pad])
	return dst
}

func appendColumn(dst []byte, x float64, decimals, width int, after string) []byte {
	return append(alignRight(appendFixed(dst, x, decimals), len(dst), width), after...)
}

// appendText appends a frame as one readable line. If brief, it shows only the
// start of a damaged PSDU.
func appendText(dst []byte, h *endpoint.Heard, w phy.Width, brief bool) []byte {
	const briefLen = 24
	dst = appendColumn(dst, h.Elapsed.Seconds(), 6, 10, " s  ")
	status := h.Status.String()
	dst = append(append(dst, status...), "          "[len(status):]...)
	dst = append(alignRight(appendRate(dst, h.Rate, w), len(dst), 4), " Mb/s"...)
	dst = appendColumn(dst, float64(h.Length), 0, 5, " B  SNR")
	dst = appendColumn(dst, h.SNRdB, 1, 6, " dB  CFO")
	dst = appendColumn(dst, h.CFOHz/1e3, 1, 7, " kHz")
	dst = appendColumn(dst, h.PowerDBFS, 1, 7, " dBFS  ")
	if h.HasGain {
		dst = appendColumn(append(dst, "gain"...), h.GainDB, 0, 3, " dB  ")
	}
	switch {
	case h.HasHeader:
		dst = h.Header.Append(dst)
	case h.Status == phy.NotLegacy:
		dst = append(dst, "802.11n, ac or ax"...)
	case brief && h.Status != phy.OK && len(h.PSDU) > briefLen:
		dst = append(kernel.AppendHex(append(dst, "psdu "...), h.PSDU[:briefLen]), "..."...)
	default:
		dst = kernel.AppendHex(append(dst, "psdu "...), h.PSDU)
	}
	if h.Repaired {
		dst = append(dst, " (repaired)"...)
	}
	return append(dst, '\n')
}
