package archive

import (
	"context"
	"errors"
	"log/slog"
	"os"
	"strings"
	"time"

	"github.com/statehook/statehook/internal/common/wal"
	"github.com/statehook/statehook/internal/contract"
	"github.com/statehook/statehook/internal/manager/barman"
	"github.com/statehook/statehook/internal/manager/flow"
)

// A shutdown puts its checkpoint into a new segment, which a demoted Cluster never fills. The other site needs that
// checkpoint, so the segment is uploaded under the name that a promotion would give it.

func isPartial(name string) bool { return strings.HasSuffix(name, wal.PartialSuffix) }

// uploadFinal waits for the rest of the queue, and then tries until it has succeeded once.
func (u uploader) uploadFinal(ctx context.Context, task Task) {
	for task.FinalSegment != "" && flow.Pause(ctx, 100*time.Millisecond) == nil {
		if pending, err := u.pending(task.Primary.Timeline); err != nil || len(pending) > 0 {
			continue
		}
		err := u.uploadAsPartial(ctx, task.FinalSegment)
		if err == nil || errors.Is(err, barman.ErrOtherContent) {
			u.state.update(func() { u.state.findings.hasFinal = true })
			return
		}
		if ctx.Err() == nil {
			slog.Warn("the last segment before the demotion is not archived yet", "error", err)
		}
		_ = flow.Pause(ctx, recheckInterval)
	}
}

func (u uploader) uploadAsPartial(ctx context.Context, segment string) error {
	// An upload takes its name from its path.
	link := u.queue.layout.Path(contract.ScratchMount, segment+wal.PartialSuffix)
	if err := errors.Join(os.RemoveAll(link), os.Symlink(u.queue.dir.File(segment), link)); err != nil {
		return err
	}
	defer os.Remove(link)
	return u.store.useBriefly(ctx, func(store *barman.Store) error { return store.Upload(ctx, link) })
}
