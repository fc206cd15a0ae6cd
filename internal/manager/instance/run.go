package instance

import (
	"context"
	"errors"
	"log/slog"
	"sync"
	"time"

	"github.com/statehook/statehook/internal/contract"
	"github.com/statehook/statehook/internal/manager/chore"
	"github.com/statehook/statehook/internal/manager/disk"
	"github.com/statehook/statehook/internal/manager/election"
	"github.com/statehook/statehook/internal/manager/flow"
	"github.com/statehook/statehook/internal/manager/postgres"
)

// Pod says which Pod a manager runs in.
type Pod struct {
	UID, Address string
	// ServiceLag is how long a Service may still lead to the address after the Pod has lost its role.
	ServiceLag time.Duration
}

// Run lasts until ctx ends or PostgreSQL dies. It never makes a data directory.
func Run(ctx context.Context, layout postgres.Layout, pod Pod, kubernetes Kubernetes) error {
	return run(ctx, layout, pod, kubernetes, chore.All(layout))
}

func run(ctx context.Context, layout postgres.Layout, pod Pod, kubernetes Kubernetes, chores []chore.Chore) error {
	ctx, terminate := context.WithCancel(ctx)
	defer terminate()
	go func() {
		if wasDeletedBeforeStart(ctx, kubernetes) {
			terminate()
		}
	}()
	supervisor := newSupervisor(ctx, layout, chores)
	supervisor.address = pod.Address
	supervisor.designated.findAddress = func(ctx context.Context, instance string) (string, error) {
		ctx, cancel := context.WithTimeout(ctx, apiTimeout)
		defer cancel()
		report, err := kubernetes.ReadReport(ctx, instance)
		return report.Site.Address, err
	}

	probes, err := serveProbes(ctx, layout, supervisor.isReady)
	if err != nil {
		return err
	}
	defer probes.Close()
	stopMetrics := serveMetrics(ctx, layout, supervisor.mailbox)
	defer stopMetrics()

	node := election.Node{Name: layout.Instance, Pod: pod.UID, Address: pod.Address}
	elector := &elector{
		layout:     layout,
		kubernetes: kubernetes,
		mailbox:    supervisor.mailbox,
		seat:       newSeat(node, supervisor.mailbox),
		publisher:  publisher{instance: layout.Instance, kubernetes: kubernetes},
	}
	// The Lease is renewed until PostgreSQL has stopped, which is later than the end of ctx.
	electing, stopElecting := context.WithCancel(context.WithoutCancel(ctx))
	defer stopElecting()
	var electorDone sync.WaitGroup
	electorDone.Go(func() { elector.run(electing) })
	go watchVolumes(electing, layout, supervisor.mailbox)
	go watchKubelet(electing, kubernetes, layout.Instance, supervisor.mailbox)

	// The elector comes first, because it reports a volume that hangs here. It cannot lead before the data is read.
	lock, err := disk.LockVolume(ctx, layout.Path(contract.DataMount))
	if err != nil {
		return err
	}
	defer lock.Close()
	archiveCommands, err := supervisor.keeper.Serve(ctx)
	if err != nil {
		return err
	}
	defer archiveCommands.Close()
	defer supervisor.keeper.Pause()

	err = supervisor.run(ctx)
	if ctx.Err() != nil {
		slog.Info("shutting down")
		err = nil
	}
	err = errors.Join(err, supervisor.shutDownForExit(context.WithoutCancel(ctx)))
	supervisor.reportExit(err)

	// The Lease is given up before the last uploads, so that the archive does not hold up the successor.
	stopElecting()
	electorDone.Wait()
	serviceHasFollowed := time.After(pod.ServiceLag)
	supervisor.uploadLastWAL()
	if supervisor.hasHandedOver() {
		// The address refuses clients for as long as the Pod runs. After that, they would wait for their timeout.
		<-serviceHasFollowed
	}
	return err
}

// wasDeletedBeforeStart stands in for a SIGTERM that came before the process had a handler for it. The kernel
// drops such a signal for a container's first process, and the kubelet sends no second one.
func wasDeletedBeforeStart(ctx context.Context, kubernetes Kubernetes) bool {
	for ctx.Err() == nil {
		call, cancel := context.WithTimeout(ctx, apiTimeout)
		deleted, err := kubernetes.IsDeleted(call)
		cancel()
		if err == nil {
			return deleted
		}
		_ = flow.Pause(ctx, time.Second)
	}
	return false
}
