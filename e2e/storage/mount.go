//go:build e2e

package main

import (
	"errors"
	"fmt"
	"io/fs"
	"os"

	"golang.org/x/sys/unix"
)

// bindMount makes the directory target and mounts source on it, unless something is mounted there.
func bindMount(source, target string, readOnly bool) error {
	if err := os.MkdirAll(target, 0o755); err != nil {
		return err
	}
	var stat unix.Statx_t
	if err := unix.Statx(unix.AT_FDCWD, target, 0, 0, &stat); err != nil {
		return fmt.Errorf("statx %s: %w", target, err)
	}
	if isMounted := stat.Attributes&unix.STATX_ATTR_MOUNT_ROOT != 0; !isMounted {
		if err := mount(source, target, unix.MS_BIND); err != nil {
			return err
		}
	}
	if !readOnly {
		return nil
	}
	// The kernel ignores MS_RDONLY when it makes a bind mount.
	return mount("", target, unix.MS_REMOUNT|unix.MS_BIND|unix.MS_RDONLY)
}

func mount(source, target string, flags uintptr) error {
	if err := unix.Mount(source, target, "", flags, ""); err != nil {
		return fmt.Errorf("mount %s: %w", target, err)
	}
	return nil
}

// removeMount unmounts and removes a mount point, as far as there is one.
func removeMount(target string) error {
	err := unix.Unmount(target, unix.UMOUNT_NOFOLLOW)
	notMounted := errors.Is(err, unix.EINVAL)
	if err == nil || notMounted {
		err = os.Remove(target)
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("unmount %s: %w", target, err)
	}
	return nil
}
