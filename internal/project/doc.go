// Package project holds the tests of the module as a whole: the direction of
// its imports, and the commands, links and Go program in its manual.
package project
