package instance

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"os/signal"
	"reflect"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/statehook/statehook/internal/pgpod"
)

const (
	inputPollInterval = time.Second
	// A problem may have passed, or have been mended by hand.
	retryInterval = 30 * time.Second
)

// Run is the first process of an instance's container. It takes the Lease, runs PostgreSQL and keeps it
// in step with the input, until ctx ends or PostgreSQL does. It never makes a data directory.
func Run(ctx context.Context, layout Layout, kubernetes Kubernetes) error {
	m := &manager{server: server{Layout: layout, dataDir: layout.path(pgpod.DataDir)}, member: newMember(kubernetes)}
	signals := make(chan os.Signal, 2)
	signal.Notify(signals, syscall.SIGHUP, syscall.SIGCHLD)
	defer signal.Stop(signals)
	probes, err := serveProbes(ctx, layout, &m.serving)
	if err != nil {
		return err
	}
	defer probes.Close()
	lock, err := lockVolume(ctx, layout.path(pgpod.DataMount))
	if err != nil {
		return err
	}
	defer lock.Close()

	// The Lease is renewed until PostgreSQL has stopped, which is later than the end of ctx.
	membership, leave := context.WithCancel(context.WithoutCancel(ctx))
	var renewing sync.WaitGroup
	renewing.Go(func() { m.member.run(membership) })
	err = m.run(ctx, signals)
	m.serving.Store(false)
	if ctx.Err() != nil {
		slog.Info("shutting down")
		err = nil
	}
	if err = errors.Join(err, m.stop()); err != nil {
		m.member.report(m.applied.hash, err)
	}
	leave()
	renewing.Wait()
	return err
}

type manager struct {
	server
	member *member
	// serving is true once the first input is applied.
	serving atomic.Bool

	applied input
	// unconfigured is why the applied input's settings are not in use.
	unconfigured error
	retryAt      time.Time
}

func (m *manager) run(ctx context.Context, signals <-chan os.Signal) error {
	select {
	case <-m.member.elected:
	case <-ctx.Done():
		return nil
	}
	if !exists(m.dataDir + "/PG_VERSION") {
		return fmt.Errorf("%s is no data directory; restore the volume", m.dataDir)
	}
	if err := m.placeWAL(); err != nil {
		return err
	}
	poll := time.NewTicker(inputPollInterval)
	defer poll.Stop()
	for forced := true; ; {
		if err := m.follow(ctx, forced); err != nil {
			return err
		}
		select {
		case <-ctx.Done():
			return nil
		case holder := <-m.member.deposed:
			return fmt.Errorf("PostgreSQL is stopped, because %s has taken the Lease", holder)
		case received := <-signals:
			forced = received == syscall.SIGHUP
		case <-poll.C:
			forced = false
		}
		if !m.running() {
			return m.exitError()
		}
	}
}

// follow applies the input if it has changed. It fails only if PostgreSQL does not run afterwards.
func (m *manager) follow(ctx context.Context, forced bool) error {
	in, err := m.readInput()
	if err != nil && m.running() {
		m.member.report(m.applied.hash, err)
		m.applied = input{}
		return nil
	}
	if err != nil {
		return err
	}
	if !forced && in.hash == m.applied.hash && (m.retryAt.IsZero() || time.Now().Before(m.retryAt)) {
		return nil
	}
	slog.Info("applying the input", "hash", in.hash)
	if m.unconfigured = m.configureOnce(ctx, in, forced); !m.running() {
		return cmp.Or(m.unconfigured, m.exitError())
	}
	err = errors.Join(m.setPassword(ctx, in), m.createTablespaces(ctx, in))
	m.applied, m.retryAt = in, time.Time{}
	if err != nil || m.unconfigured != nil && !errors.Is(m.unconfigured, errRefused) {
		m.retryAt = time.Now().Add(retryInterval)
	}
	m.member.report(in.hash, errors.Join(m.unconfigured, err))
	m.serving.Store(true)
	return nil
}

// configureOnce does not try refused settings again just because something else in the input changed.
func (m *manager) configureOnce(ctx context.Context, in input, forced bool) error {
	if errors.Is(m.unconfigured, errRefused) && !forced && reflect.DeepEqual(in.spec.PostgreSQL, m.applied.spec.PostgreSQL) {
		return cmp.Or(m.reload(), m.unconfigured)
	}
	return m.configure(ctx, in.spec.PostgreSQL)
}
