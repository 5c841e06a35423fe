package modelling

import (
	"io"
	"path/filepath"

	"github.com/dot11a/dot11a/internal/app/cli"
	"github.com/dot11a/dot11a/internal/app/plots"
)

// reportFlags is how a model command shows its result.
type reportFlags struct {
	Plot string `placeholder:"FILE" help:"Draw the result: .png, .svg or .pdf."`
	JSON bool   `help:"Print the result as one JSON object."`
}

// show prints a result, and then saves its sheet if one was asked for.
func show[R any](f reportFlags, result R, words func(io.Writer, R) error, sheet func() plots.Sheet) error {
	var err error
	if f.JSON {
		err = cli.PrintJSON(result)
	} else {
		err = words(cli.Stdout, result)
	}
	if err != nil || f.Plot == "" {
		return err
	}
	return sheet().Save(f.Plot)
}

// checkCount refuses a count that a flag may not have. 0 is a flag not given.
func checkCount(flag string, count, least, most int) error {
	if count != 0 && (count < least || count > most) {
		return cli.Usagef("%s %d: give %d to %d", flag, count, least, most)
	}
	return nil
}

// title names an input on a sheet, without the directories that lead to it.
func title(name string) string {
	if name == "-" || name == "" {
		return ""
	}
	return filepath.Base(name)
}
