package main

import (
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

// TestMain puts this binary on the PATH as bench.
func TestMain(m *testing.M) { testscript.Main(m, map[string]func(){"bench": main}) }
