package pgtest

import (
	"os"
	"slices"
	"strings"
	"syscall"

	"github.com/prometheus/procfs"
	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"

	"github.com/statehook/statehook/internal/testing/disktest"
)

// CutPower kills the command, and has the disks of [Pod.MountDisk] lose all that was not synced.
func (p *Pod) CutPower() {
	p.Kill()
	for _, disk := range p.disks {
		disk.CutPower(disktest.LoseAll)
	}
}

// Kill ends the command and all its descendants at once, so that none can react to another's end.
func (p *Pod) Kill() {
	if p.Process == nil || p.HasExited() {
		return
	}
	pids := p.stopFamily()
	for _, pid := range pids {
		releaseSharedMemory(pid)
		_ = syscall.Kill(pid, syscall.SIGKILL)
	}
	p.Wait()
	// The next command needs their port.
	require.Eventually(p.t, func() bool { return !slices.ContainsFunc(pids, isAlive) }, Patience, pollInterval)
}

// stopFamily suspends the command and its descendants. It looks again until none has been born meanwhile.
func (p *Pod) stopFamily() []int {
	family := []int{p.Process.Process.Pid}
	for stopped := 0; stopped < len(family); {
		for _, pid := range family[stopped:] {
			_ = syscall.Kill(pid, syscall.SIGSTOP)
		}
		stopped = len(family)
		all, err := procfs.AllProcs()
		require.NoError(p.t, err)
		for _, process := range all {
			stat, err := process.Stat()
			if err == nil && slices.Contains(family, stat.PPID) && !slices.Contains(family, stat.PID) {
				family = append(family, stat.PID)
			}
		}
	}
	return family
}

func isAlive(pid int) bool {
	process, err := procfs.NewProc(pid)
	if err != nil {
		return false
	}
	stat, err := process.Stat()
	return err == nil && stat.State != "Z"
}

// releaseSharedMemory removes what a killed PostgreSQL would leave on the machine.
func releaseSharedMemory(pid int) {
	process, err := procfs.NewProc(pid)
	if err != nil {
		return
	}
	mappings, _ := process.ProcMaps()
	for _, mapping := range mappings {
		switch {
		case strings.HasPrefix(mapping.Pathname, "/dev/shm/PostgreSQL."):
			_ = os.Remove(mapping.Pathname)
		case strings.HasPrefix(mapping.Pathname, "/SYSV"):
			// The kernel shows the segment's ID in place of an inode.
			_, _ = unix.SysvShmCtl(int(mapping.Inode), unix.IPC_RMID, nil)
		}
	}
}
