package main

import (
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

// TestMain puts this binary on the PATH as txrx.
func TestMain(m *testing.M) { testscript.Main(m, map[string]func(){"txrx": main}) }
