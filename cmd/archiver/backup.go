package main

import (
	"cmp"
	"context"
	"errors"
	"runtime/debug"
	"sync"
	"time"

	"github.com/statehook/statehook/internal/archiver/basebackup"
	"github.com/statehook/statehook/internal/archiver/bucket"
	"github.com/statehook/statehook/internal/archiver/codec"
	"github.com/statehook/statehook/internal/archiver/protocol"
	"github.com/statehook/statehook/internal/contract"
)

const (
	defaultJobs = 2
	// reportInterval is the least time between two reports of bytes.
	reportInterval = 100 * time.Millisecond
	// A backup's heap is a few large buffers, which cost nothing to scan. At Go's default, a long backup would pile up
	// as much garbage again.
	backupGCPercent = 10
)

func backupCommands() []command {
	return []command{
		newCommand(protocol.ListBackups, listBackups),
		newCommand(protocol.TakeBackup, takeBackup),
		newCommand(protocol.RestoreBackup, restoreBackup),
		newCommand(protocol.PruneBackups, pruneBackups),
	}
}

func listBackups(ctx context.Context, s session, _ protocol.Nothing) (protocol.Backups, error) {
	return basebackup.List(ctx, s.bucket)
}

func takeBackup(ctx context.Context, s session, request protocol.Take) (protocol.Taken, error) {
	debug.SetGCPercent(backupGCPercent)
	compression, err := codec.Named(s.store.Data.Compression)
	if err != nil {
		return protocol.Taken{}, err
	}
	settings := basebackup.Settings{
		Bucket:              s.bucket,
		Put:                 s.backupOptions(),
		Compression:         compression,
		ImmediateCheckpoint: s.store.Data.ImmediateCheckpoint,
	}
	return basebackup.Take(ctx, settings, request, thinOut(s.report))
}

func restoreBackup(ctx context.Context, s session, request protocol.Restore) (protocol.Nothing, error) {
	err := basebackup.Restore(ctx, s.bucket, request, thinOut(s.report))
	if _, isDamaged := errors.AsType[basebackup.DamageError](err); isDamaged {
		err = contract.HopelessError{Err: err}
	}
	return protocol.Nothing{}, err
}

func pruneBackups(ctx context.Context, s session, window protocol.Prune) (protocol.Nothing, error) {
	return protocol.Nothing{}, basebackup.Prune(ctx, s.bucket, s.backupOptions(), window)
}

func (s session) backupOptions() bucket.PutOptions {
	options := bucket.PutOptions{
		Encryption: s.store.Data.Encryption,
		Parallel:   int(cmp.Or(s.store.Data.Jobs, defaultJobs)),
	}
	if s.store.Tags != nil {
		options.Tags = *s.store.Tags
	}
	return options
}

// thinOut drops the reports of bytes that follow another too soon.
func thinOut(report func(protocol.Progress)) func(protocol.Progress) {
	var mutex sync.Mutex
	var next time.Time
	return func(progress protocol.Progress) {
		mutex.Lock()
		defer mutex.Unlock()
		isLast := progress.Bytes == progress.Total
		if now := time.Now(); now.After(next) || isLast || progress.Finished != "" {
			next = now.Add(reportInterval)
			report(progress)
		}
	}
}
