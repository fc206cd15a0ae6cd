// Package testproc runs the programs that tests depend on, and leaves none behind. It starts processes,
// changes the owner of files, and briefly opens a port on loopback.
package testproc

import (
	"math/rand/v2"
	"net"
	"os"
	"os/exec"
	"runtime"
	"strconv"
	"sync"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"
)

// nobody is the user and the group for programs that refuse to run as root.
const nobody = 65534

// Start runs a command that dies with the test binary, at the latest. The channel is closed when it has exited.
func Start(tb testing.TB, cmd *exec.Cmd) <-chan struct{} {
	tb.Helper()
	return StartAfter(tb, cmd, nil)
}

// StartAfter is [Start], but first runs prepare, if there is one, on the thread whose settings the command inherits.
func StartAfter(tb testing.TB, cmd *exec.Cmd, prepare func() error) <-chan struct{} {
	tb.Helper()
	attributes := dyingWithParent()
	if cmd.SysProcAttr != nil {
		attributes.Credential = cmd.SysProcAttr.Credential
	}
	cmd.SysProcAttr = attributes
	started := make(chan error)
	exited := make(chan struct{})
	go func() {
		// The kernel kills the program when the thread that started it ends, so that thread must stay.
		runtime.LockOSThread()
		defer close(exited)
		if prepare == nil {
			// A thread that was prepared stays locked, so that nothing else ever runs on it.
			defer runtime.UnlockOSThread()
		} else if err := prepare(); err != nil {
			started <- err
			return
		}
		started <- cmd.Start()
		_ = cmd.Wait()
	}()
	require.NoError(tb, <-started)
	return exited
}

// Unprivileged makes a command run as nobody if the tests run as root.
func Unprivileged(cmd *exec.Cmd) *exec.Cmd {
	if os.Geteuid() == 0 {
		cmd.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: nobody, Gid: nobody}}
	}
	return cmd
}

// HandOver gives a file to the user of [Unprivileged] commands.
func HandOver(path string) error {
	if os.Geteuid() != 0 {
		return nil
	}
	return os.Chown(path, nobody, nobody)
}

// givenPorts look free while their servers are stopped, but are not.
var givenPorts sync.Map

// FreePort returns a port of 127.0.0.1 that nothing listens on. It is below those that the kernel picks from, so no
// listener on port 0 takes it meanwhile, on this or another address of loopback.
func FreePort(tb testing.TB) int {
	tb.Helper()
	const lowest, firstOfKernel = 12_000, 32_768
	var err error
	for range 100 {
		port := lowest + rand.IntN(firstOfKernel-lowest)
		if _, wasGiven := givenPorts.LoadOrStore(port, true); wasGiven {
			continue
		}
		var listener net.Listener
		if listener, err = net.Listen("tcp", "127.0.0.1:"+strconv.Itoa(port)); err == nil {
			require.NoError(tb, listener.Close())
			return port
		}
	}
	require.FailNow(tb, "no port is free", "the last error: %v", err)
	return 0
}
