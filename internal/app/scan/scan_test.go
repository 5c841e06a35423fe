package scan

import (
	"fmt"
	"slices"
	"testing"
)

func ExampleChannel_String() {
	fmt.Println(Heading)
	fmt.Println(Channel{Number: 36, FreqHz: 5180e6, Frames: 7, LevelDB: new(-51.0), Networks: []Network{
		{SSID: "lab\x1b[2J", BSSID: "02:00:00:00:00:01", LevelDB: new(-51.0)},
		{SSID: "\x00\x00", BSSID: "02:00:00:00:00:02", LevelDB: new(-68.0)},
	}})
	// Output:
	// channel   MHz  frames  bad FCS  11n/ac  level dB  networks
	//      36  5180       7        0       0       -51  02:00:00:00:00:01  -51 dB  "lab\x1b[2J"
	//                                                   02:00:00:00:00:02  -68 dB  (hidden)
}

func TestUsualChannels(t *testing.T) {
	if got := usualChannels(20); len(got) != 28 || got[8] != 100 || got[20] != 149 || got[27] != 177 {
		t.Errorf("at 20 MHz: %v", got)
	}
	if got := usualChannels(10); !slices.Equal(got, []int{172, 174, 176, 178, 180, 182, 184}) {
		t.Errorf("at 10 MHz: %v", got)
	}
}
