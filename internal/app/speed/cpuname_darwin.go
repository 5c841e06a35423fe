package speed

import "syscall"

// cpuName returns the processor's name, or "".
func cpuName() string {
	name, _ := syscall.Sysctl("machdep.cpu.brand_string")
	return name
}
