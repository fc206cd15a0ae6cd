package pooler

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/statehook/statehook/internal/contract"
)

// unsteadyAPI has the file "a", with the content "fetched". While it is down, a report hangs.
type unsteadyAPI struct {
	isDown    atomic.Bool
	published atomic.Pointer[contract.PoolerReport]
}

func (*unsteadyAPI) Input(context.Context) (contract.Input, error) {
	return contract.Input{"a": []byte("fetched")}, nil
}

func (k *unsteadyAPI) WatchInput(ctx context.Context, changed func()) error {
	if k.isDown.Load() {
		return errors.New("refused")
	}
	changed()
	<-ctx.Done()
	return ctx.Err()
}

func (k *unsteadyAPI) Publish(ctx context.Context, report contract.PoolerReport) error {
	if k.isDown.Load() {
		<-ctx.Done()
		return ctx.Err()
	}
	k.published.Store(&report)
	return nil
}

func TestTheMountedFilesServeWhileTheAPIServerDoesNot(t *testing.T) {
	dir := t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(dir, "a"), []byte("mounted"), 0o600))
	synctest.Test(t, func(t *testing.T) {
		kubernetes := &unsteadyAPI{}
		files := newSource(dir, kubernetes)
		defer background(t.Context(), files.watch)()
		after := func(delay time.Duration) string {
			time.Sleep(delay)
			return string(must(files.read())["a"])
		}
		assert.Equal(t, "fetched", after(time.Hour+time.Second))
		kubernetes.isDown.Store(true)
		assert.Equal(t, "fetched", after(90*time.Second), "the kubelet may still lag")
		assert.Equal(t, "mounted", after(fetchedLife))
		kubernetes.isDown.Store(false)
		assert.Equal(t, "fetched", after(2*apiRetry))
	})
}

func TestTheNewestReportOutlastsAnAPIServerThatHangs(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		kubernetes := &unsteadyAPI{}
		kubernetes.isDown.Store(true)
		reports := newPublisher(kubernetes)
		defer background(t.Context(), reports.run)()
		for _, hash := range []string{"first", "second", "third"} {
			reports.set(contract.PoolerReport{Applied: hash})
		}
		time.Sleep(time.Minute)
		kubernetes.isDown.Store(false)
		time.Sleep(apiTimeout + 2*apiRetry)
		assert.Equal(t, "third", kubernetes.published.Load().Applied)
	})
}
