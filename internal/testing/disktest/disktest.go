// Package disktest gives a test real disks, which can hang and can lose their power. Each is an XFS file system on a
// loop device, like the volumes of the test cluster.
//
// It needs root, loop devices and xfsprogs, and skips the test without them. It touches no mount but its own.
package disktest

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/statehook/statehook/internal/testing/testproc"
)

// size is that of every disk. Its image is sparse, so only what is written takes space.
const size = 1 << 30

// Disk is a mounted file system. Its methods may be called only from the test's goroutine.
type Disk struct {
	// Dir is the mount point.
	Dir string

	tb     testing.TB
	image  string
	frozen bool
}

// Require skips the test on a machine that cannot make disks.
func Require(tb testing.TB) {
	tb.Helper()
	if err := checkMachine(); err != nil {
		// The reason for a skip is only shown with -v.
		fmt.Fprintf(os.Stderr, "WARNING: %s is SKIPPED: %v\n", tb.Name(), err)
		tb.Skip(err)
	}
}

var checkMachine = sync.OnceValue(func() error {
	if os.Geteuid() != 0 {
		return fmt.Errorf("mounting a disk needs root, and this is user %d", os.Geteuid())
	}
	for _, program := range []string{"mkfs.xfs", "xfs_io", "fsfreeze", "losetup"} {
		if _, err := exec.LookPath(program); err != nil {
			return fmt.Errorf("%w; run hack/install xfs", err)
		}
	}
	dir, err := os.MkdirTemp("", "disk-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	trial := Disk{Dir: dir, image: filepath.Join(dir, "image")}
	if err := trial.format(); err != nil {
		return err
	}
	if err := trial.mount(); err != nil {
		return fmt.Errorf("XFS cannot be mounted from a loop device: %w", err)
	}
	return trial.unmount()
})

// Mount puts an empty disk over a directory until the test ends. Commands that are [testproc.Unprivileged] own it.
func Mount(tb testing.TB, dir string) *Disk {
	tb.Helper()
	Require(tb)
	d := &Disk{Dir: dir, tb: tb, image: newImage(tb)}
	require.NoError(tb, d.format())
	require.NoError(tb, d.mount())
	d.removeAtEnd()
	require.NoError(tb, testproc.HandOver(dir))
	d.Flush()
	return d
}

// newImage prefers memory, where a sync takes no time. What the disk loses in a power cut is the same there.
func newImage(tb testing.TB) string {
	tb.Helper()
	dir := os.TempDir()
	var memory syscall.Statfs_t
	if syscall.Statfs("/dev/shm", &memory) == nil && memory.Bavail*uint64(memory.Bsize) > 4*size {
		dir = "/dev/shm"
	}
	image, err := os.CreateTemp(dir, "disk-")
	require.NoError(tb, err)
	require.NoError(tb, image.Close())
	tb.Cleanup(func() { _ = os.Remove(image.Name()) })
	return image.Name()
}

// format chooses a small log, which is quick to make and to replay. XFS calls that unsupported.
func (d *Disk) format() error {
	if err := os.WriteFile(d.image, nil, 0o600); err != nil {
		return err
	}
	if err := os.Truncate(d.image, size); err != nil {
		return err
	}
	return run("mkfs.xfs", "--unsupported", "-l", "size=8m", d.image)
}

// mount takes a new loop device each time. A container that started meanwhile may have inherited the last mount, and
// on the same device the kernel would hand that one back, still shut down.
func (d *Disk) mount() error {
	output, err := exec.Command("losetup", "--find", "--show", d.image).CombinedOutput()
	if err != nil {
		return fmt.Errorf("losetup: %w: %s", err, output)
	}
	device := strings.TrimSpace(string(output))
	mountErr := run("mount", "-t", "xfs", "-o", "nouuid", device, d.Dir)
	// A device that is in use goes with its last mount.
	return errors.Join(mountErr, run("losetup", "--detach", device))
}

// unmount tries for a while, because a process that was killed takes a moment to close its files.
func (d *Disk) unmount() error {
	deadline := time.Now().Add(time.Minute)
	for {
		err := syscall.Unmount(d.Dir, 0)
		if err == nil {
			return nil
		}
		if time.Now().After(deadline) {
			return fmt.Errorf("unmounting %s: %w", d.Dir, err)
		}
		time.Sleep(10 * time.Millisecond)
	}
}

// janitor removes a disk when its input ends, and so also after a test binary that was killed or has panicked.
// A frozen disk would otherwise hold its writers for ever. Only a mount point is thawed, never the disk below it.
const janitor = `read -r _
if findmnt --mountpoint "$1" >/dev/null; then
  fsfreeze --unfreeze "$1"
  umount --lazy "$1" || exit 1
fi
rm -f "$2"`

func (d *Disk) removeAtEnd() {
	cmd := exec.Command("sh", "-c", janitor, "janitor", d.Dir, d.image)
	// Ctrl-C must not reach it.
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	input, err := cmd.StdinPipe()
	require.NoError(d.tb, err)
	require.NoError(d.tb, cmd.Start())
	d.tb.Cleanup(func() {
		require.NoError(d.tb, input.Close())
		require.NoError(d.tb, cmd.Wait(), "removing the disk at %s", d.Dir)
	})
}

// Flush makes all that was written to this disk durable.
func (d *Disk) Flush() {
	d.tb.Helper()
	require.NoError(d.tb, run("xfs_io", "-c", "syncfs", d.Dir))
}

// Freeze makes every write hang until [Disk.Thaw], or the end of the test. Reads go on, and so does an fsync that
// has nothing to write. Not even SIGKILL ends a process that hangs.
func (d *Disk) Freeze() {
	d.tb.Helper()
	require.NoError(d.tb, run("fsfreeze", "--freeze", d.Dir))
	d.frozen = true
	// This runs before earlier cleanups, which may wait for a process that hangs.
	d.tb.Cleanup(d.Thaw)
}

// Thaw lets the writes go on, if the disk is frozen.
func (d *Disk) Thaw() {
	d.tb.Helper()
	if d.frozen {
		require.NoError(d.tb, run("fsfreeze", "--unfreeze", d.Dir))
		d.frozen = false
	}
}

// Loss says what a power cut takes of the changes that were not synced. A real one can do either.
type Loss bool

const (
	// LoseAll takes them all.
	LoseAll Loss = false
	// LoseContent keeps the new names and the removals, but not what was written into the files.
	LoseContent Loss = true
)

// CutPower loses what was not synced, and mounts the disk again. The processes that use it must have been killed.
func (d *Disk) CutPower(loss Loss) {
	d.tb.Helper()
	shutdown := "shutdown"
	if loss == LoseContent {
		shutdown = "shutdown -f"
	}
	require.NoError(d.tb, run("xfs_io", "-x", "-c", shutdown, d.Dir))
	d.Thaw()
	require.NoError(d.tb, d.unmount())
	require.NoError(d.tb, d.mount())
}

func run(name string, args ...string) error {
	output, err := exec.Command(name, args...).CombinedOutput()
	if err != nil {
		return fmt.Errorf("%s %s: %w: %s", name, strings.Join(args, " "), err, output)
	}
	return nil
}
