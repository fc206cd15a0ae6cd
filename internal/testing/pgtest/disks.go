package pgtest

import (
	"syscall"

	"github.com/statehook/statehook/internal/testing/disktest"
)

// MountDisk makes an empty volume that is a real disk, such as contract.DataMount. It hides what the directory holds,
// so it comes before the first command. It skips the test on a machine that cannot make disks.
func (p *Pod) MountDisk(dir string) *disktest.Disk {
	p.Mount(dir)
	disk := disktest.Mount(p.t, p.Path(dir))
	p.disks = append(p.disks, disk)
	// The command must end before its disk goes.
	p.t.Cleanup(p.terminate)
	return disk
}

// terminate ends the command, if there is one, and waits for that.
func (p *Pod) terminate() {
	if p.Process != nil {
		_ = p.Process.Process.Signal(syscall.SIGTERM)
		<-p.exited
	}
}
