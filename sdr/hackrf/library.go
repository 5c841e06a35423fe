package hackrf

import (
	"errors"
	"fmt"
	"os"
	"runtime"
	"sync"
	"unsafe"
)

// ErrNoLibrary means that libhackrf is missing or too old.
var ErrNoLibrary = errors.New("cannot load libhackrf 2022.09.1 or newer")

// libraryVariable names the library's file.
const libraryVariable = "DOT11A_LIBHACKRF"

// A handle is libhackrf's pointer to an open device.
type handle uintptr

// A result is libhackrf's enum hackrf_error.
type result int32

const (
	success   result = 0
	streaming result = 1 // from isStreaming
)

// transfer mirrors hackrf_transfer.
type transfer struct {
	_           handle
	buffer      *byte
	length      int32
	validLength int32
	rxContext   uintptr
	txContext   uintptr
}

// deviceList mirrors the start of hackrf_device_list_t.
type deviceList struct {
	serials **byte
	_       uintptr // product ids
	_       uintptr // indexes on the bus
	count   int32
}

// m0State mirrors hackrf_m0_state, the counters of the radio's sample processor.
// All start at 0 with each stream.
type m0State struct {
	_          [2]uint16
	activeMode uint32
	sampled    uint32 // bytes that have passed the converter; wraps
	_          uint32
	shortfalls uint32 // overruns on receive, underruns on transmit
	longest    uint32 // bytes
	_          [4]uint32
}

// library holds the functions of libhackrf, named as in hackrf.h.
type library struct {
	init, exit     func() result
	errorName      func(result) string
	deviceList     func() *deviceList
	deviceListFree func(*deviceList)
	deviceListOpen func(*deviceList, int32, *handle) result

	close, stopRx, stopTx, isStreaming func(handle) result

	boardIDRead       func(handle, *uint8) result
	boardIDName       func(int32) string
	usbAPIVersionRead func(handle, *uint16) result
	versionStringRead func(handle, *byte, uint8) result
	getM0State        func(handle, *m0State) result

	setSampleRateManual func(d handle, hz, divisor uint32) result
	setFreq             func(handle, uint64) result

	setFilter, setLNAGain, setVGAGain, setTxVGAGain func(handle, uint32) result
	setAmpEnable, setAntennaEnable, setHWSyncMode   func(handle, uint8) result

	startRx, startTx, enableTxFlush func(d handle, callback, context uintptr) result
}

var (
	loading sync.Mutex
	lib     *library // set once, by load
	// globals guards the library's own, which init, exit, open and close touch.
	globals sync.Mutex
)

// load opens libhackrf, once it can.
func load() error {
	loading.Lock()
	defer loading.Unlock()
	if lib != nil {
		return nil
	}
	names, advice := libraryNames()
	if name := os.Getenv(libraryVariable); name != "" {
		names, advice = []string{name}, "correct or unset "+libraryVariable
	}
	var first error
	for _, name := range names {
		l, err := openLibrary(name)
		if err == nil {
			lib = l
			return nil
		}
		if errors.Is(err, errors.ErrUnsupported) {
			advice = "build the program without -tags nohackrf"
		}
		// An old library is a better explanation than a name that is absent.
		if first == nil || errors.Is(err, errOldLibrary) {
			first = err
		}
	}
	return fmt.Errorf("%w (%w): %s", ErrNoLibrary, first, advice)
}

func libraryNames() (names []string, advice string) {
	const elsewhere = ", or set " + libraryVariable + " to its file"
	switch runtime.GOOS {
	case "darwin":
		const name = "libhackrf.0.dylib"
		return []string{name, "/opt/homebrew/lib/" + name, "/usr/local/lib/" + name, "/opt/local/lib/" + name},
			"install it with `brew install hackrf`" + elsewhere
	case "windows":
		return []string{"hackrf.dll", "libhackrf.dll", "hackrf-0.dll"},
			"put hackrf.dll and libusb-1.0.dll beside this program" + elsewhere
	}
	return []string{"libhackrf.so.0"}, "install it (on Debian and Ubuntu, `sudo apt install hackrf`)" + elsewhere
}

var errOldLibrary = errors.New("is too old")

func openLibrary(name string) (*library, error) {
	lookup, err := openShared(name)
	if err != nil {
		return nil, err
	}
	b, l := binder{lookup: lookup}, new(library)
	// These two arrived in 2022.09.1. The release string is no guide: it may be
	// "unknown" or a commit.
	bind(&b, &l.enableTxFlush, "enable_tx_flush")
	bind(&b, &l.getM0State, "get_m0_state")

	bind(&b, &l.init, "init")
	bind(&b, &l.exit, "exit")
	bind(&b, &l.errorName, "error_name")
	bind(&b, &l.deviceList, "device_list")
	bind(&b, &l.deviceListFree, "device_list_free")
	bind(&b, &l.deviceListOpen, "device_list_open")
	bind(&b, &l.close, "close")
	bind(&b, &l.boardIDRead, "board_id_read")
	bind(&b, &l.boardIDName, "board_id_name")
	bind(&b, &l.usbAPIVersionRead, "usb_api_version_read")
	bind(&b, &l.versionStringRead, "version_string_read")
	bind(&b, &l.setSampleRateManual, "set_sample_rate_manual")
	bind(&b, &l.setFilter, "set_baseband_filter_bandwidth")
	bind(&b, &l.setFreq, "set_freq")
	bind(&b, &l.setLNAGain, "set_lna_gain")
	bind(&b, &l.setVGAGain, "set_vga_gain")
	bind(&b, &l.setTxVGAGain, "set_txvga_gain")
	bind(&b, &l.setAmpEnable, "set_amp_enable")
	bind(&b, &l.setAntennaEnable, "set_antenna_enable")
	bind(&b, &l.setHWSyncMode, "set_hw_sync_mode")
	bind(&b, &l.startRx, "start_rx")
	bind(&b, &l.startTx, "start_tx")
	bind(&b, &l.stopRx, "stop_rx")
	bind(&b, &l.stopTx, "stop_tx")
	bind(&b, &l.isStreaming, "is_streaming")
	if b.missing != "" {
		return nil, fmt.Errorf("%s %w: it lacks %s", name, errOldLibrary, b.missing)
	}
	return l, nil
}

type binder struct {
	lookup  func(symbol string) (uintptr, error)
	missing string // the first symbol that was not found
}

func bind[F any](b *binder, function *F, name string) {
	name = "hackrf_" + name
	if address, err := b.lookup(name); err == nil {
		importFunction(function, address)
	} else if b.missing == "" {
		b.missing = name
	}
}

var errNoAnswer = errors.New("no answer over USB")

// err returns nil for success. The text for a USB failure comes from a global
// of the library, so call it at once.
func (r result) err() error {
	if r == success {
		return nil
	}
	return errors.New(lib.errorName(r))
}

// readM0 returns the radio's counters. libhackrf reports success when the USB
// request fails, and then leaves the struct as it was.
func readM0(h handle) (m0State, error) {
	const untouched = 0xFFFFFFFF
	state := m0State{activeMode: untouched}
	if err := lib.getM0State(h, &state).err(); err != nil {
		return m0State{}, err
	}
	if state.activeMode == untouched {
		return m0State{}, errNoAnswer
	}
	return state, nil
}

// cString copies a C string. A null pointer gives "".
func cString(p *byte) string {
	n := 0
	for p != nil && *(*byte)(unsafe.Add(unsafe.Pointer(p), n)) != 0 {
		n++
	}
	return string(unsafe.Slice(p, n))
}
