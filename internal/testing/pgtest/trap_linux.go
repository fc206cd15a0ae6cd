package pgtest

import (
	"errors"
	"fmt"
	"unsafe"

	"golang.org/x/sys/unix"
)

// A trap holds a process before each system call that syncs, creates or removes a file, until the test lets it go
// on. That is how a test reaches moments which last a millisecond, in PostgreSQL too. seccomp_unotify(2) describes
// the kernel's side.
type trap struct{ fd int }

// heldCall is the kernel's struct seccomp_notif.
type heldCall struct {
	id     uint64
	thread uint32
	_      uint32
	number int32
	_      uint32
	_      uint64
	args   [6]uint64
}

// setTrap applies to the calling thread, and to all processes that descend from it.
func setTrap() (trap, error) {
	const (
		load      = unix.BPF_LD | unix.BPF_W | unix.BPF_ABS
		ifEqual   = unix.BPF_JMP | unix.BPF_JEQ | unix.BPF_K
		ifHasBits = unix.BPF_JMP | unix.BPF_JSET | unix.BPF_K
		// These are offsets in struct seccomp_data.
		callNumber, thirdArgument = 0, 32
	)
	// Jt and Jf say how many instructions to skip if the test is true, or false.
	filter := []unix.SockFilter{
		{Code: load, K: callNumber},
		{Code: ifEqual, K: unix.SYS_FSYNC, Jt: 5},
		{Code: ifEqual, K: unix.SYS_FDATASYNC, Jt: 4},
		{Code: ifEqual, K: unix.SYS_UNLINKAT, Jt: 3},
		{Code: ifEqual, K: unix.SYS_OPENAT, Jf: 3},
		{Code: load, K: thirdArgument},
		{Code: ifHasBits, K: unix.O_CREAT, Jf: 1},
		{Code: unix.BPF_RET, K: unix.SECCOMP_RET_USER_NOTIF},
		{Code: unix.BPF_RET, K: unix.SECCOMP_RET_ALLOW},
	}
	program := unix.SockFprog{Len: uint16(len(filter)), Filter: &filter[0]}
	// Without the second flag, a signal would make a held call fail with EINTR, which PostgreSQL does not expect.
	const flags = unix.SECCOMP_FILTER_FLAG_NEW_LISTENER | unix.SECCOMP_FILTER_FLAG_WAIT_KILLABLE_RECV
	fd, _, errno := unix.Syscall(unix.SYS_SECCOMP,
		unix.SECCOMP_SET_MODE_FILTER, flags, uintptr(unsafe.Pointer(&program)))
	if errno != 0 {
		return trap{}, fmt.Errorf("trapping system calls, which needs Linux 5.19: %w", errno)
	}
	return trap{fd: int(fd)}, nil
}

// next waits for a call. It returns false once all processes have ended.
func (t trap) next() (heldCall, bool) {
	for {
		events := []unix.PollFd{{Fd: int32(t.fd), Events: unix.POLLIN}}
		_, err := unix.Poll(events, -1)
		if errors.Is(err, unix.EINTR) {
			continue
		}
		if err != nil || events[0].Revents&unix.POLLIN == 0 {
			return heldCall{}, false
		}
		var call heldCall
		// This fails if the process has been killed meanwhile.
		if t.ioctl(unix.SECCOMP_IOCTL_NOTIF_RECV, unsafe.Pointer(&call)) {
			return call, true
		}
	}
}

// release lets a call go on.
func (t trap) release(call heldCall) {
	// This is the kernel's struct seccomp_notif_resp.
	response := struct {
		id    uint64
		_     int64
		_     int32
		flags uint32
	}{id: call.id, flags: unix.SECCOMP_USER_NOTIF_FLAG_CONTINUE}
	t.ioctl(unix.SECCOMP_IOCTL_NOTIF_SEND, unsafe.Pointer(&response))
}

func (t trap) ioctl(request uintptr, argument unsafe.Pointer) (succeeded bool) {
	_, _, errno := unix.Syscall(unix.SYS_IOCTL, uintptr(t.fd), request, uintptr(argument))
	return errno == 0
}

func (t trap) close() { _ = unix.Close(t.fd) }
