//go:build e2e

package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// leastDiskBytes is the size of the smallest disk. A smaller claim gets more than it asks for, as in a cloud.
const leastDiskBytes = 32 << 20

// disk is the mount point of an XFS file system on a loop device, whose sparse image lies beside it.
// XFS is the one that can grow while it is mounted without CAP_SYS_RESOURCE.
type disk string

const imageSuffix = ".img"

func (d disk) image() string { return string(d) + imageSuffix }

// format makes an empty disk. XFS calls one below 300 MB unsupported, and its usual log would fill that.
func (d disk) format(ctx context.Context, bytes int64) error {
	if err := os.WriteFile(d.image(), nil, 0o600); err != nil {
		return err
	}
	if err := os.Truncate(d.image(), max(bytes, leastDiskBytes)); err != nil {
		return err
	}
	if _, err := command(ctx, "mkfs.xfs", "--unsupported", "-l", "size=8m", d.image()); err != nil {
		return err
	}
	return d.mount(ctx)
}

// restore mounts the image that was copied here, and gives it its size.
func (d disk) restore(ctx context.Context, bytes int64) error {
	if err := d.mount(ctx); err != nil {
		return err
	}
	return d.grow(ctx, bytes)
}

// mount lets the loop device go with the last mount. A copy has the UUID of its original.
func (d disk) mount(ctx context.Context) error {
	if err := os.MkdirAll(string(d), 0o755); err != nil {
		return err
	}
	_, err := command(ctx, "mount", "-o", "loop,nouuid", d.image(), string(d))
	return err
}

// grow takes effect at once in the containers that use the disk. It never shrinks one.
func (d disk) grow(ctx context.Context, bytes int64) error {
	image, err := os.Stat(d.image())
	if err != nil {
		return err
	}
	if err := os.Truncate(d.image(), max(bytes, image.Size())); err != nil {
		return err
	}
	device, err := command(ctx, "findmnt", "--noheadings", "--output=SOURCE", string(d))
	if err != nil {
		return err
	}
	if _, err := command(ctx, "losetup", "--set-capacity", device); err != nil {
		return err
	}
	_, err = command(ctx, "xfs_growfs", string(d))
	return err
}

// copyTo copies the image as it is at one moment. Writers wait meanwhile.
func (d disk) copyTo(ctx context.Context, image string) error {
	if _, err := command(ctx, "fsfreeze", "--freeze", string(d)); err != nil {
		return err
	}
	copyErr := copyImage(ctx, d.image(), image)
	_, thawErr := command(context.WithoutCancel(ctx), "fsfreeze", "--unfreeze", string(d))
	return errors.Join(copyErr, thawErr)
}

// remove undoes any of the above, however far that came.
func (d disk) remove() error {
	if err := removeMount(string(d)); err != nil {
		return err
	}
	return os.RemoveAll(d.image())
}

// mountDisks is for a machine that boots. It goes on after a disk that a power cut has left half made.
func mountDisks(ctx context.Context, dir string) error {
	images, err := filepath.Glob(filepath.Join(dir, "*"+imageSuffix))
	for _, image := range images {
		err = errors.Join(err, disk(strings.TrimSuffix(image, imageSuffix)).mount(ctx))
	}
	return err
}

func copyImage(ctx context.Context, from, to string) error {
	_, err := command(ctx, "cp", "--sparse=always", from, to)
	return err
}

func command(ctx context.Context, name string, args ...string) (string, error) {
	output, err := exec.CommandContext(ctx, name, args...).CombinedOutput()
	if err != nil {
		return "", fmt.Errorf("%s %s: %w: %s", name, strings.Join(args, " "), err, output)
	}
	return strings.TrimSpace(string(output)), nil
}
