//go:build e2e

// Command storage is one machine's part of the test cluster's storage: a provisioner of local disks that fill up,
// grow and have snapshots, and a CSI node plugin that answers to the NFS driver's name. It needs objects.yaml.
//
// It may call the API server, write, mount and freeze file systems in its own directories, mount in the kubelet's,
// and serve a socket for the kubelet.
package main

import (
	"context"
	"errors"
	"flag"
	"log/slog"
	"os"
	"os/signal"
	"path/filepath"
	"syscall"

	"golang.org/x/sync/errgroup"
	"k8s.io/client-go/tools/clientcmd"
)

const kubeletDir = "/var/lib/kubelet"

func main() {
	node := flag.String("node", "", "`name` of the node")
	disksDir := flag.String("disks-dir", "", "absolute `path` of this node's volumes")
	sharedDir := flag.String("shared-dir", "", "absolute `path` of the snapshots and exports, which all nodes reach")
	mountOnly := flag.Bool("mount-only", false, "mount the volumes that exist, and exit")
	flag.Parse()

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	if *mountOnly {
		if err := mountDisks(ctx, *disksDir); err != nil {
			slog.Warn("some volumes are missing", "error", err)
		}
		return
	}
	slog.Error("stopped", "error", run(ctx, *node, *disksDir, *sharedDir))
	stop()
	os.Exit(1)
}

func run(ctx context.Context, node, disksDir, sharedDir string) error {
	if !filepath.IsAbs(disksDir) || !filepath.IsAbs(sharedDir) {
		return errors.New("-disks-dir and -shared-dir must be absolute paths")
	}
	config, err := clientcmd.BuildConfigFromFlags("", os.Getenv("KUBECONFIG"))
	if err != nil {
		return err
	}
	config.QPS = -1
	provisioner, err := newProvisioner(config, node, disksDir, filepath.Join(sharedDir, "snapshots"))
	if err != nil {
		return err
	}
	plugin := &exportPlugin{dir: filepath.Join(sharedDir, "exports"), node: node}

	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() error { return provisioner.watch(ctx) })
	group.Go(func() error { return servePlugin(ctx, plugin) })
	return group.Wait()
}
