//go:build !darwin && !windows

package speed

import (
	"os"
	"regexp"
)

// cpuName returns the processor's name, a Raspberry Pi's model, or "".
func cpuName() string {
	info, _ := os.ReadFile("/proc/cpuinfo")
	if match := regexp.MustCompile(`(?m)^(?:model name|Model)\s*: (.*)`).FindSubmatch(info); match != nil {
		return string(match[1])
	}
	return ""
}
