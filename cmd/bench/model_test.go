package main

import "testing"

func TestModellingScripts(t *testing.T) { runModelScripts(t, "testdata/model") }
