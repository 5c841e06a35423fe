package hackrf

import (
	"errors"
	"fmt"
	"runtime"
	"strings"
	"unsafe"
)

// The reasons why a radio cannot be opened. Each error that wraps one says what
// to do.
var (
	ErrNotFound    = errors.New("no HackRF found")
	ErrPermission  = errors.New("no permission to use the HackRF")
	ErrBusy        = errors.New("the HackRF is in use")
	ErrOldFirmware = errors.New("the HackRF's firmware is too old")
)

// minUSBAPI is the protocol of firmware 2022.09.1, the first that counts lost
// samples.
const minUSBAPI = 0x0106

// Info describes a radio.
type Info struct {
	Serial   string // 32 hex digits; empty if it may not be read
	Board    string
	Firmware string
	// Problem says why the radio cannot be used. Only List sets it.
	Problem error
}

// List returns the radios that are plugged in. It opens each in turn to ask for
// its name, and leaves alone any that another program holds.
func List() ([]Info, error) {
	var infos []Info
	err := withList(func(list *deviceList, serials []string) error {
		for i, serial := range serials {
			h, info, err := openListed(list, i, serial)
			if err == nil {
				lib.close(h)
			}
			info.Problem = err
			infos = append(infos, info)
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return infos, nil
}

// withList runs f on the library's list of radios, holding globals.
func withList(f func(list *deviceList, serials []string) error) error {
	if err := load(); err != nil {
		return err
	}
	return patiently(func() error {
		globals.Lock()
		defer globals.Unlock()
		if err := lib.init().err(); err != nil {
			return fmt.Errorf("%w, because USB cannot be used here (%w): in a container or virtual machine, pass the USB bus through", ErrNotFound, err)
		}
		defer lib.exit() // which declines while any radio is open
		list := lib.deviceList()
		if list == nil {
			return fmt.Errorf("%w: the USB devices cannot be listed", ErrNotFound)
		}
		defer lib.deviceListFree(list)
		var serials []string
		for _, p := range unsafe.Slice(list.serials, list.count) {
			serials = append(serials, cString(p))
		}
		return f(list, serials)
	})
}

// choose returns the index of the one serial that ends in want. libhackrf would
// take the first of several, and report a forbidden radio as absent. So where
// nothing matches and a serial cannot be read, that radio is returned to have
// its refusal explained.
func choose(serials []string, want string) (int, error) {
	if len(serials) == 0 {
		return 0, fmt.Errorf("%w: plug one in with a USB data cable, and check that `hackrf_info` lists it", ErrNotFound)
	}
	var matches []int
	var names []string
	forbidden := -1
	for i, serial := range serials {
		if matchesSerial(serial, want) {
			matches = append(matches, i)
		}
		if serial == "" {
			forbidden, serial = i, "one that may not be read"
		}
		names = append(names, serial)
	}
	present := strings.Join(names, ", ")
	switch {
	case len(matches) == 1:
		return matches[0], nil
	case len(matches) > 1:
		return 0, fmt.Errorf("%d HackRFs match: name one by the last digits of its serial, among %s", len(matches), present)
	case forbidden >= 0:
		return forbidden, nil
	}
	return 0, fmt.Errorf("%w with a serial that ends in %q: name one of %s", ErrNotFound, want, present)
}

func matchesSerial(serial, want string) bool {
	return strings.HasSuffix(strings.ToLower(serial), strings.ToLower(want))
}

// openListed opens a radio and checks its firmware. After an error the radio is
// closed, and info holds what was learned.
func openListed(list *deviceList, index int, serial string) (h handle, info Info, err error) {
	info.Serial = serial
	if err := lib.deviceListOpen(list, int32(index), &h).err(); err != nil {
		return 0, info, explainOpen(err, serial)
	}
	if err := identify(h, &info); err != nil {
		lib.close(h)
		return 0, info, err
	}
	return h, info, nil
}

// explainOpen names the cause of a failed open. Every cause has the same code,
// and only libusb's text tells them apart.
func explainOpen(err error, serial string) error {
	text := strings.ToLower(err.Error())
	// On Windows a radio in use is "access denied" too, and has no serial.
	denied := strings.Contains(text, "access denied")
	switch {
	case strings.Contains(text, "busy"), denied && (serial != "" || runtime.GOOS != "linux"):
		return fmt.Errorf("%w (%w): close the program that holds it", ErrBusy, err)
	case denied:
		return fmt.Errorf("%w (%w): install libhackrf's udev rule 53-hackrf.rules, join the group plugdev, log in again and replug the radio", ErrPermission, err)
	case runtime.GOOS == "windows":
		return fmt.Errorf("cannot open the HackRF (%w): install the WinUSB driver for it", err)
	}
	return fmt.Errorf("cannot open the HackRF (%w): replug it", err)
}

func identify(h handle, info *Info) error {
	var (
		board   uint8
		api     uint16
		version [256]byte // the library may write a terminator after the 255
	)
	err := lib.boardIDRead(h, &board).err()
	if err == nil {
		err = lib.versionStringRead(h, &version[0], uint8(len(version)-1)).err()
	}
	if err == nil {
		err = lib.usbAPIVersionRead(h, &api).err()
	}
	if err != nil {
		return disconnected(err)
	}
	info.Board, info.Firmware = lib.boardIDName(int32(board)), cString(&version[0])
	if api < minUSBAPI {
		return fmt.Errorf("%w (%s): update it to 2022.09.1 or newer with `hackrf_spiflash -w`", ErrOldFirmware, info.Firmware)
	}
	return nil
}
