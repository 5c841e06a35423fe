package main

import (
	"path/filepath"
	"strconv"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/dot11a/dot11a/channel"
	"github.com/dot11a/dot11a/channel/csi"
	"github.com/dot11a/dot11a/internal/app/modelling"
	"github.com/dot11a/dot11a/internal/atomicfile"
)

// responses is the script command "responses MODEL ROWS FILE". It writes a row for
// each millisecond of a model, or for each fresh draw if the model has no Doppler.
func responses(ts *testscript.TestScript, _ bool, args []string) {
	model, err := channel.Load(args[0])
	ts.Check(err)
	rows, err := strconv.Atoi(args[1])
	ts.Check(err)
	fading, err := channel.NewFading(model, 0, uint64(rows))
	ts.Check(err)
	set := csi.Set{Subcarriers: csi.Legacy(), SpacingHz: csi.DefaultSpacingHz}
	for i := range rows {
		if modelling.Frozen(model) {
			fading.Draw(uint64(i))
		}
		row := fading.Response(float64(i) / 1000)
		set.Times, set.Rows = append(set.Times, float64(i)/1000), append(set.Rows, row[:])
	}
	ts.Check(atomicfile.Write(ts.MkAbs(args[2]), set.Write))
}

func TestLearningScripts(t *testing.T) { runModelScripts(t, "testdata/learn") }

func runModelScripts(t *testing.T, dir string) {
	examples, err := filepath.Abs("../../docs/examples")
	if err != nil {
		t.Fatal(err)
	}
	testscript.Run(t, testscript.Params{
		Dir:   dir,
		Cmds:  map[string]func(*testscript.TestScript, bool, []string){"responses": responses},
		Setup: func(e *testscript.Env) error { e.Setenv("EXAMPLES", examples); return nil },
	})
}
