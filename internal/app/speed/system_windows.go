package speed

import (
	"time"

	"golang.org/x/sys/windows"
	"golang.org/x/sys/windows/registry"
)

// cpuTime returns the user and system time of all the process's threads.
func cpuTime() time.Duration {
	var created, exited, system, user windows.Filetime
	// It fails only for a bad handle.
	_ = windows.GetProcessTimes(windows.CurrentProcess(), &created, &exited, &system, &user)
	ticks := func(t windows.Filetime) time.Duration {
		return time.Duration(t.HighDateTime)<<32 | time.Duration(t.LowDateTime)
	}
	return 100 * (ticks(system) + ticks(user))
}

// cpuName returns the processor's name, or "".
func cpuName() string {
	key, err := registry.OpenKey(registry.LOCAL_MACHINE, `HARDWARE\DESCRIPTION\System\CentralProcessor\0`, registry.QUERY_VALUE)
	if err != nil {
		return ""
	}
	defer key.Close()
	name, _, _ := key.GetStringValue("ProcessorNameString")
	return name
}
