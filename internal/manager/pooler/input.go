package pooler

import (
	"context"
	"encoding/json"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"time"

	"github.com/statehook/statehook/internal/contract"
	"github.com/statehook/statehook/internal/manager/flow"
)

const (
	// watchLength ends a watch, which may have died unnoticed.
	watchLength = 2 * time.Minute
	// fetchedLife is for how long a copy from the API server counts as newer than the mounted files. A kubelet
	// refreshes those every 60 to 90 seconds.
	fetchedLife = watchLength + 2*time.Minute
	apiTimeout  = 10 * time.Second
	apiRetry    = 5 * time.Second
)

// input is what the hooks hand to the manager. It never changes.
type input struct {
	contract.PoolerSettings
	files contract.Input
}

func parseInput(files contract.Input) (*input, error) {
	in := &input{files: files}
	if err := json.Unmarshal(files[contract.PoolerSettingsFile], &in.PoolerSettings); err != nil {
		return nil, fmt.Errorf("reading %s: %w", contract.PoolerSettingsFile, err)
	}
	return in, nil
}

// source has the newest files. A Pod's mounted Secret lags by a minute or more, so it also watches the Secret itself.
// It can do without the API server.
type source struct {
	dir        string
	kubernetes Kubernetes
	fetched    atomic.Pointer[fetchedFiles]
	changed    chan struct{}
}

type fetchedFiles struct {
	files contract.Input
	at    time.Time
}

func newSource(dir string, kubernetes Kubernetes) *source {
	return &source{dir: dir, kubernetes: kubernetes, changed: make(chan struct{}, 1)}
}

func (s *source) read() (contract.Input, error) {
	if fetched := s.fetched.Load(); fetched != nil && time.Since(fetched.at) < fetchedLife {
		return fetched.files, nil
	}
	return readMounted(s.dir)
}

// await returns when the Secret has changed, and at the latest after the delay.
func (s *source) await(ctx context.Context, delay time.Duration) {
	select {
	case <-s.changed:
	case <-time.After(delay):
	case <-ctx.Done():
	}
}

func (s *source) watch(ctx context.Context) {
	for hasWarned := false; ctx.Err() == nil; {
		watching, cancel := context.WithTimeout(ctx, watchLength)
		err := s.kubernetes.WatchInput(watching, func() { s.fetch(ctx) })
		hasFailed := watching.Err() == nil
		cancel()
		if hasFailed && !hasWarned {
			slog.Warn("the input's Secret cannot be watched, so a change may take a minute", "error", err)
		}
		hasWarned = hasFailed
		if hasFailed {
			_ = flow.Pause(ctx, apiRetry)
		}
	}
}

func (s *source) fetch(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, apiTimeout)
	defer cancel()
	files, err := s.kubernetes.Input(ctx)
	if err != nil {
		return
	}
	s.fetched.Store(&fetchedFiles{files: files, at: time.Now()})
	select {
	case s.changed <- struct{}{}:
	default:
	}
}

// readMounted reads one version of the files. The kubelet switches all of them at once, with the link ..data.
func readMounted(dir string) (contract.Input, error) {
	if version, err := filepath.EvalSymlinks(filepath.Join(dir, "..data")); err == nil {
		dir = version
	}
	entries, err := os.ReadDir(dir)
	if err != nil {
		return nil, err
	}
	files := contract.Input{}
	for _, entry := range entries {
		if strings.HasPrefix(entry.Name(), ".") {
			continue
		}
		if files[entry.Name()], err = os.ReadFile(filepath.Join(dir, entry.Name())); err != nil {
			return nil, err
		}
	}
	return files, nil
}
