package radio

import (
	"errors"
	"fmt"
	"strings"

	"github.com/dot11a/dot11a/internal/app/cli"
	"github.com/dot11a/dot11a/sdr/hackrf"
)

// Device is a radio that is plugged in. What could not be read is empty.
type Device struct {
	Endpoint string `json:"endpoint"`
	Serial   string `json:"serial"`
	Board    string `json:"board"`
	Firmware string `json:"firmware"`
	Problem  string `json:"problem,omitempty"`
}

// Devices lists the radios, with an error if none can be used.
func Devices() ([]Device, error) {
	infos, err := hackrf.List()
	if err != nil {
		return nil, err
	}
	if len(infos) == 0 {
		return nil, fmt.Errorf("%w: plug one in with a USB data cable", hackrf.ErrNotFound)
	}
	var devices []Device
	err = errors.New("no HackRF is ready")
	for _, info := range infos {
		d := Device{Endpoint: "hackrf", Serial: info.Serial, Board: info.Board, Firmware: info.Firmware}
		if digits := strings.TrimLeft(info.Serial, "0"); digits != "" {
			d.Endpoint += ":" + digits
		}
		if info.Problem != nil {
			d.Problem = info.Problem.Error()
		} else {
			err = nil
		}
		devices = append(devices, d)
	}
	return devices, err
}

// String returns a line that is safe for a terminal.
func (d Device) String() string {
	if d.Problem != "" {
		return cli.Text(fmt.Sprintf("%-23s  %s", d.Endpoint, d.Problem))
	}
	return cli.Text(fmt.Sprintf("%-23s  %s, firmware %s, ready", d.Endpoint, d.Board, d.Firmware))
}
