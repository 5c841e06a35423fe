// Package modelling is the commands "bench model", "adapt", "predict" and
// "calibrate": opening their input, saving their models, and putting their results
// into words.
package modelling

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/dot11a/dot11a/channel"
	"github.com/dot11a/dot11a/channel/csi"
	"github.com/dot11a/dot11a/internal/app/cli"
	"github.com/dot11a/dot11a/internal/app/plots"
	"github.com/dot11a/dot11a/internal/atomicfile"
	"github.com/dot11a/dot11a/phy"
	"github.com/dot11a/dot11a/phy/ofdm"
)

// Flags is embedded in a command that reads CSI.
type Flags struct {
	Reference    string    `placeholder:"CSI.csv" help:"A measurement of the same radios over a cable or a short clear path. It is divided out, which removes their filters."`
	KeepOutliers bool      `help:"Keep rows whose shape or level is far from all the others'."`
	Width        phy.Width `default:"20" placeholder:"MHZ" help:"Channel width: 20 for subcarriers 312.5 kHz apart, or 10 or 5 for 802.11p (default ${default})."`
}

// Load reads and cleans a CSI file, or standard input for "-". It says on standard
// error how many rows it dropped, if any.
func (f Flags) Load(name string) (*csi.Cleaned, error) { return f.LoadRow(name, 0) }

// LoadRow is Load of one row, counted from 1, or of all for 0.
func (f Flags) LoadRow(name string, row int) (*csi.Cleaned, error) {
	if err := f.Width.Validate(); err != nil {
		return nil, cli.Usage(err)
	}
	options := csi.CleanOptions{KeepOutliers: f.KeepOutliers, InPlace: true}
	var err error
	if f.Reference != "" {
		if options.Reference, err = read(f.Reference); err != nil {
			return nil, fmt.Errorf("reference: %w", err)
		}
	}
	set, err := read(name)
	if err != nil {
		return nil, err
	}
	set.SpacingHz = f.Width.SampleRate() / ofdm.Size
	if row < 0 || row > len(set.Rows) {
		return nil, cli.Usagef("--row %d: %s has rows 1 to %d", row, name, len(set.Rows))
	}
	if row > 0 {
		set = set.Slice(row-1, row)
	}
	cleaned, err := csi.Clean(set, options)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	if cleaned.Dropped > 0 {
		fmt.Fprintf(os.Stderr, "%s: dropped %d of %d rows as outliers\n", cli.Text(name), cleaned.Dropped, len(set.Rows))
	}
	return cleaned, nil
}

func read(name string) (*csi.Set, error) {
	if name != "-" {
		return csi.ReadFile(name)
	}
	set, err := csi.Read(os.Stdin)
	if err != nil {
		return nil, fmt.Errorf("standard input: %w", err)
	}
	return set, nil
}

// CheckOutputs refuses, before any long work, an output that cannot be written, or
// that would replace an input or mix with the report. Names may be empty.
func (f Flags) CheckOutputs(input, model, plot string) error {
	if model == "-" {
		return cli.Usagef("-o -: standard output carries the report; name a file for the model")
	}
	if err := plots.CheckName(plot); err != nil {
		return err
	}
	return cmp.Or(cli.Distinct([]string{input, f.Reference}, []string{model, plot}), atomicfile.Check(model))
}

// namesModel reports whether name is a built-in model or a model file, and not CSI.
func namesModel(name string) bool {
	lower := strings.ToLower(name)
	if filepath.Ext(lower) == ".json" || slices.Contains(channel.Names(), lower) {
		return true
	}
	_, err := os.Stat(name)
	return err != nil && name != "-" && filepath.Ext(lower) != ".csv"
}

// saveModel writes a model file under a name that is also the model's. An empty name
// saves nothing.
func saveModel(name string, m *channel.Model) error {
	if name == "" {
		return nil
	}
	m.Name = strings.TrimSuffix(filepath.Base(name), filepath.Ext(name))
	return atomicfile.Write(name, m.Write)
}
