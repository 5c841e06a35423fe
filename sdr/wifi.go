package sdr

import "fmt"

// WiFiFrequency returns the centre, in Hz, of a Wi-Fi channel: 1 to 14 lie at
// 2.4 GHz, and 32 to 200 at 5 GHz (17.3.8.3.2).
func WiFiFrequency(channel int) (float64, error) {
	switch {
	case channel >= 1 && channel <= 13:
		return 2407e6 + 5e6*float64(channel), nil
	case channel == 14:
		return 2484e6, nil
	case channel >= 32 && channel <= 200:
		return 5000e6 + 5e6*float64(channel), nil
	}
	return 0, fmt.Errorf("there is no Wi-Fi channel %d: they are 1 to 14 at 2.4 GHz and 32 to 200 at 5 GHz", channel)
}
