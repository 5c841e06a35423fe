package channel

import (
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"os"
	"strconv"
	"strings"
)

//go:embed models/*.json
var builtIn embed.FS

// ErrNoModel is returned for a name that is neither a built-in model nor a file.
var ErrNoModel = errors.New("no such model")

// Names lists the built-in models. "exp-50" stands for every delay spread.
func Names() []string {
	entries, _ := builtIn.ReadDir("models")
	var names []string
	for _, e := range entries {
		names = append(names, strings.TrimSuffix(e.Name(), ".json"))
		if e.Name() == "awgn.json" {
			names = append(names, "exp-50")
		}
	}
	return names
}

// Load returns the built-in model of this name, in any letter case, or else
// reads the model file of this name.
func Load(name string) (*Model, error) {
	lower := strings.ToLower(name)
	if spread, ok := strings.CutPrefix(lower, "exp-"); ok {
		if ns, err := strconv.ParseFloat(spread, 64); err == nil {
			return Exponential(ns)
		}
	}
	f, err := builtIn.Open("models/" + lower + ".json")
	if err != nil {
		f, err = os.Open(name)
	}
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("%w: %q is neither a file nor one of %s", ErrNoModel, name, strings.Join(Names(), ", "))
	}
	if err != nil {
		return nil, err
	}
	defer f.Close()
	m, err := Read(f)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return m, nil
}

// Exponential returns the IEEE 802.11 exponential model: Rayleigh taps 50 ns
// apart, out to ten times spreadNs, whose power falls by e every spreadNs. The
// spacing makes the true RMS delay spread less: 47.9 ns for 50, and 21.3 for 25.
func Exponential(spreadNs float64) (*Model, error) {
	const spacingNs = 50
	name := fmt.Sprintf("exp-%g", spreadNs)
	if err := within("delay spread in ns", &spreadNs, 0, MaxDelayNs/10); err != nil {
		return nil, fmt.Errorf("%w as %s: %w", ErrNoModel, name, err)
	}
	m := &Model{Name: name, Description: "IEEE 802.11 exponential model", Taps: []Tap{{}}}
	for k := 1.0; k <= math.Ceil(10*spreadNs/spacingNs); k++ {
		m.Taps = append(m.Taps, Tap{DelayNs: k * spacingNs, PowerDB: max(-10*math.Log10E*k*spacingNs/spreadNs, -400)})
	}
	return m, nil
}
