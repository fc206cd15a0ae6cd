package instance

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"time"

	"github.com/statehook/statehook/internal/common/pgtext"
	"github.com/statehook/statehook/internal/contract"
	"github.com/statehook/statehook/internal/manager/archive"
	"github.com/statehook/statehook/internal/manager/barman"
	"github.com/statehook/statehook/internal/manager/disk"
	"github.com/statehook/statehook/internal/manager/site"
)

// No instance of a replica cluster is rewound or replaced by itself, since it may have the only copy of commits that
// the source has lost. It takes the user's word for that very divergence.

// siteRewindPause follows a failed attempt, which has cost a restart.
const siteRewindPause = time.Minute

// ownFiles stay this Cluster's, although pg_rewind copies the source's.
var ownFiles = []string{barman.LineageFile, "postgresql.conf", "postgresql.auto.conf"}

func (d *designated) rewindIfAllowed(ctx context.Context, goal goal) {
	if err := d.rewinder.rewindFromSource(ctx, goal, d.server, d.found.Divergence); err != nil {
		d.found.Problem += "; " + err.Error()
	}
}

// rewindFromSource does nothing without the user's word. After a rewind the server is stopped, and a standby.
func (r *rewinder) rewindFromSource(ctx context.Context, goal goal, server *server, divergence string) error {
	plan := goal.sitePlan()
	if divergence == "" || plan.Rewind != divergence || !plan.Follow {
		return nil
	}
	if !plan.HasConnection() {
		return errors.New("it cannot be rewound from an archive; give the source connectionParameters")
	}
	if time.Now().Before(r.nextTurn) {
		return r.siteFailure
	}
	r.siteFailure = r.stopAndRewind(ctx, goal, server)
	if r.siteFailure != nil {
		r.siteFailure = fmt.Errorf("it cannot be rewound: %w", r.siteFailure)
		r.nextTurn = time.Now().Add(siteRewindPause)
	}
	return r.siteFailure
}

func (r *rewinder) stopAndRewind(ctx context.Context, goal goal, server *server) error {
	if err := r.process.WritePassfile(goal.sitePlan().Source, goal.input.Files); err != nil {
		return err
	}
	done := r.mailbox.explainIfSlow("it is being rewound, to follow the source")
	defer done()
	slog.Warn("rewinding, as the user has allowed", "divergence", goal.sitePlan().Rewind)
	server.pausePoolers(goal, anySuccessor)
	err := server.stop(goal, anySuccessor)
	server.noteStopped(ctx, goal)
	if err != nil {
		return err
	}
	err = r.rewindWithArchives(ctx, goal)
	server.noteStopped(ctx, goal)
	if err != nil {
		return err
	}
	if !isBaseBackup(r.process.Layout, server.observer.control) {
		return errors.New("pg_rewind sees no fork, because the source has no checkpoint on its timeline yet, " +
			"or both sites have given their timelines the same number")
	}
	r.mailbox.chronicle.noteRewind(server.observer.control.Timeline())
	return nil
}

func (r *rewinder) rewindWithArchives(ctx context.Context, goal goal) error {
	const fromArchives = "--restore-target-wal"
	restorer := archive.Restorer{Layout: r.process.Layout}
	connInfo := site.SourceConnInfo(r.process.Layout, goal.sitePlan().Source)
	putBack, err := readOwnFiles(r.process.DataDir)
	if err != nil {
		return err
	}
	defer restorer.Allow(false)
	err = r.offerArchives(goal)
	if err == nil {
		err = r.runPgRewind(ctx, connInfo, fromArchives, "--dry-run")
	}
	if err != nil {
		return errors.Join(err, putBack())
	}
	// An interrupted rewind costs the data, so neither a new order nor a shutdown ends it.
	if err := r.rewindData(context.WithoutCancel(ctx), connInfo, putBack, fromArchives); err != nil {
		r.markers.markDiverged(err)
		return err
	}
	return restorer.ForgetRestored()
}

// readOwnFiles returns a function that puts them back as they are now.
func readOwnFiles(dataDir string) (putBack func() error, err error) {
	contents := map[string][]byte{}
	for _, name := range ownFiles {
		content, err := os.ReadFile(filepath.Join(dataDir, name))
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
		contents[name] = content
	}
	return func() (err error) {
		for name, content := range contents {
			err = errors.Join(err, disk.Write(filepath.Join(dataDir, name), content))
		}
		return err
	}, nil
}

// offerArchives lets pg_rewind read the WAL since the last common checkpoint, which a site that has run on no longer
// has. It looks for the command in the data directory's own file, which the manager's settings override.
func (r *rewinder) offerArchives(goal goal) error {
	restorer := archive.Restorer{Layout: r.process.Layout}
	if goal.hasArchive() {
		restorer.Allow(true)
	} else {
		restorer.AllowSource("")
	}
	file := r.process.Path(contract.DataDir, "postgresql.conf")
	content, err := os.ReadFile(file)
	if err != nil {
		return err
	}
	command := pgtext.ConfValue(r.process.Path(contract.Manager) + " wal-restore %f %p")
	return disk.Write(file, fmt.Appendf(content, "\nrestore_command = %s\n", command))
}
