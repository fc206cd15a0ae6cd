//go:build e2e

package pods

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/statehook/statehook/e2e/kube"
	"github.com/statehook/statehook/internal/contract"
)

// requireNode skips a test that signals the processes of its own Pods, unless it runs beside them.
func requireNode(t *testing.T) {
	t.Helper()
	if _, err := os.Stat("/run/node-home"); err != nil {
		t.Skip("this test must run on the node of e2e/node")
	}
}

// process is a pid on the node.
type process int

func findProcesses(match func(process) bool) (found []process) {
	directories, _ := filepath.Glob("/proc/[0-9]*")
	for _, directory := range directories {
		if pid, _ := strconv.Atoi(filepath.Base(directory)); match(process(pid)) {
			found = append(found, process(pid))
		}
	}
	return found
}

// managerOf finds the manager in the Pod or Job of an instance, or returns 0.
func managerOf(c *kube.Client, instance string) process {
	if found := findProcesses(func(p process) bool { return p.isManagerOf(c, instance) }); len(found) > 0 {
		return slices.Min(found)
	}
	return 0
}

func (p process) isManagerOf(c *kube.Client, instance string) bool {
	command, _ := os.ReadFile(fmt.Sprintf("/proc/%d/cmdline", p))
	if !bytes.HasPrefix(command, []byte(contract.Manager+"\x00instance\x00")) {
		return false
	}
	environment, _ := os.ReadFile(fmt.Sprintf("/proc/%d/environ", p))
	has := func(name, value string) bool {
		return bytes.Contains(environment, []byte("\x00"+name+"="+value+"\x00"))
	}
	// A Job's Pod has another name than its instance, and CloudNativePG's managers know only that of their Pod.
	isForInstance := has(contract.EnvInstance, instance) || has(contract.EnvPodName, instance)
	return has(contract.EnvNamespace, c.Namespace) && isForInstance
}

// path reaches a file as the process sees it.
func (p process) path(elements ...string) string {
	return fmt.Sprintf("/proc/%d/root%s", p, filepath.Join(elements...))
}

// usedBytes is what the volume at that mount point holds.
func (p process) usedBytes(mount string) int64 {
	var stat syscall.Statfs_t
	if syscall.Statfs(p.path(mount), &stat) != nil {
		return 0
	}
	return int64(stat.Blocks-stat.Bfree) * stat.Bsize
}

func (p process) alive() bool { return p.signal(0) == nil }

func (p process) signal(signal syscall.Signal) error {
	if p <= 0 {
		return os.ErrProcessDone
	}
	return syscall.Kill(int(p), signal)
}

// openFiles counts those whose path contains the text.
func (p process) openFiles(text string) (count int) {
	descriptors, _ := filepath.Glob(fmt.Sprintf("/proc/%d/fd/*", p))
	for _, descriptor := range descriptors {
		if path, _ := os.Readlink(descriptor); strings.Contains(path, text) {
			count++
		}
	}
	return count
}
