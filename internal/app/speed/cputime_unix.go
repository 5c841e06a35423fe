//go:build unix

package speed

import (
	"syscall"
	"time"
)

// cpuTime returns the user and system time of all the process's threads.
func cpuTime() time.Duration {
	var u syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &u) // fails only for bad arguments
	return time.Duration(u.Utime.Nano() + u.Stime.Nano())
}
