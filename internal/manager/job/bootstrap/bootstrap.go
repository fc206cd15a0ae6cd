// Package bootstrap fills the volumes of a new instance. Each of these functions is the work of one Job, and its
// file begins with that Job's steps:
//
//	[Init]             init.go      initdb, the user's SQL, and perhaps an import
//	[Join]             join.go      a copy of the Cluster's primary, as a replica
//	[PgBaseBackup]     clone.go     a copy of an external server, as a primary
//	[Restore]          restore.go   a base backup from an object store, and a replay of its WAL
//	[RestoreSnapshot]  snapshot.go  volumes that were made from snapshots, as a primary or a replica
//	[Drill]            drill.go     a restore into scratch volumes, which package verify then checks
//
// Two files vary a recovery: ownarchive.go for spec.bootstrap.fromOwnArchive, and inplace.go for spec.restore.
// follower.go varies each copy for a replica cluster, which is not promoted.
//
// The steps come from the packages below this one: volumes (the draft, links and marker files), source (a server to
// copy from), setup (SQL on the new server), importer, and replay (what a recovery can reach).
//
// A Job writes to its Pod's volumes, runs a PostgreSQL that nobody else can reach, and reads from a source server or
// an object store. It may be killed at any moment, and is then run again.
package bootstrap

import (
	"context"
	"fmt"

	"github.com/statehook/statehook/internal/contract"
	"github.com/statehook/statehook/internal/manager/job"
	"github.com/statehook/statehook/internal/manager/job/bootstrap/volumes"
	"github.com/statehook/statehook/internal/manager/postgres"
)

// attempt is one run of a Job, which has the volumes to itself.
type attempt struct {
	layout  postgres.Layout
	input   postgres.Input
	volumes volumes.Set
	// recovery is empty in a Job that is none.
	recovery contract.Recovery

	// firstTimeline is set for an initdb that must keep clear of the timelines in the Cluster's own archive.
	firstTimeline uint64
}

// workInPlace runs a Job on the volumes as they are.
func workInPlace(ctx context.Context, layout postgres.Layout, work func(attempt) error) error {
	input, err := layout.ReadInput()
	if err != nil {
		return fmt.Errorf("reading the Job's input: %w", err)
	}
	recovery, err := readRecovery()
	if err != nil {
		return err
	}
	mounted, err := volumes.Find(layout)
	if err != nil {
		return err
	}
	lock, err := mounted.Lock(ctx)
	if err != nil {
		return err
	}
	defer lock.Close()
	return work(attempt{layout: layout, input: input, volumes: mounted, recovery: recovery})
}

// workOnDraft runs a Job that makes a data directory on empty volumes. It does nothing if there is one already.
func workOnDraft(ctx context.Context, layout postgres.Layout, work func(attempt) error) error {
	return workInPlace(ctx, layout, func(a attempt) error {
		return a.volumes.Fill(ctx, func(draft volumes.Set) error {
			a.volumes = draft
			return work(a)
		})
	})
}

func errMethodNotInSpec(method string) error {
	return job.Hopeless("this Job is for spec.bootstrap.%s, which the spec does not have", method)
}
