//go:build amd64 || arm64

package postgres

import (
	"fmt"
	"unsafe"

	"golang.org/x/sys/unix"
)

// denyHugePagesToThread makes each request for huge pages fail, in the calling thread and in every process that it
// starts. That cannot be undone. PostgreSQL then takes ordinary memory, as on a node without huge pages.
func denyHugePagesToThread() error {
	// Offsets in the kernel's struct seccomp_data. The flags are the lower half of mmap's fourth argument.
	const syscallNumber, mmapFlags = 0, 16 + 3*8
	// A jump names how many of the following instructions it skips.
	filter := []unix.SockFilter{
		{Code: unix.BPF_LD | unix.BPF_W | unix.BPF_ABS, K: syscallNumber},
		{Code: unix.BPF_JMP | unix.BPF_JEQ | unix.BPF_K, K: unix.SYS_MMAP, Jf: 3},
		{Code: unix.BPF_LD | unix.BPF_W | unix.BPF_ABS, K: mmapFlags},
		{Code: unix.BPF_JMP | unix.BPF_JSET | unix.BPF_K, K: unix.MAP_HUGETLB, Jf: 1},
		{Code: unix.BPF_RET | unix.BPF_K, K: unix.SECCOMP_RET_ERRNO | uint32(unix.EPERM)},
		{Code: unix.BPF_RET | unix.BPF_K, K: unix.SECCOMP_RET_ALLOW},
	}
	program := unix.SockFprog{Len: uint16(len(filter)), Filter: &filter[0]}

	// The kernel takes a filter from an unprivileged thread only with this promise.
	if err := unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0); err != nil {
		return fmt.Errorf("giving up new privileges: %w", err)
	}
	_, _, errno := unix.Syscall(unix.SYS_PRCTL,
		unix.PR_SET_SECCOMP, unix.SECCOMP_MODE_FILTER, uintptr(unsafe.Pointer(&program)))
	if errno != 0 {
		return fmt.Errorf("installing a seccomp filter: %w", errno)
	}
	return nil
}
