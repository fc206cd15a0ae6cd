//go:build e2e

package pods

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"testing"
	"time"

	"github.com/statehook/statehook/internal/contract"
)

// peakMemory has the most resident bytes that all processes of a program have had at one time.
type peakMemory struct{ manager, archiver, together int }

func (m peakMemory) String() string {
	return fmt.Sprintf("manager %d MiB, archiver %d MiB, together %d MiB",
		m.manager/mebibyte, m.archiver/mebibyte, m.together/mebibyte)
}

// watchMemory samples statehook's programs in the Pods whose names have the prefix, until stop is called.
func watchMemory(t *testing.T, namespace, podPrefix string) (stop func() peakMemory) {
	t.Helper()
	ctx, cancel := context.WithCancel(t.Context())
	result := make(chan peakMemory, 1)
	go func() {
		var peak peakMemory
		for ctx.Err() == nil {
			manager, archiver := sampleMemory(namespace, podPrefix)
			peak.manager = max(peak.manager, manager)
			peak.archiver = max(peak.archiver, archiver)
			peak.together = max(peak.together, manager+archiver)
			time.Sleep(25 * time.Millisecond)
		}
		result <- peak
	}()
	return func() peakMemory {
		cancel()
		return <-result
	}
}

func sampleMemory(namespace, podPrefix string) (manager, archiver int) {
	// Until a new process has become another program, it shows its parent's command line and memory.
	managers := map[string]int{}
	for _, p := range findProcesses(func(process) bool { return true }) {
		command, _ := os.ReadFile(fmt.Sprintf("/proc/%d/cmdline", p))
		program, _, _ := bytes.Cut(command, []byte{0})
		switch {
		case string(program) == contract.Manager && p.isInPod(namespace, podPrefix):
			managers[string(command)] = max(managers[string(command)], p.residentBytes())
		case string(program) == contract.Archiver && p.isInPod(namespace, podPrefix):
			archiver += p.residentBytes()
		}
	}
	for _, resident := range managers {
		manager += resident
	}
	return manager, archiver
}

func (p process) isInPod(namespace, podPrefix string) bool {
	environment, _ := os.ReadFile(fmt.Sprintf("/proc/%d/environ", p))
	environment = append([]byte{0}, environment...)
	return bytes.Contains(environment, []byte("\x00"+contract.EnvNamespace+"="+namespace+"\x00")) &&
		bytes.Contains(environment, []byte("\x00"+contract.EnvPodName+"="+podPrefix))
}

// residentBytes is 0 for a process that has ended.
func (p process) residentBytes() int {
	statm, _ := os.ReadFile(fmt.Sprintf("/proc/%d/statm", p))
	var allPages, residentPages int
	_, _ = fmt.Sscan(string(statm), &allPages, &residentPages)
	return residentPages * os.Getpagesize()
}
