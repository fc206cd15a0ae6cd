package main

import (
	"context"

	"github.com/statehook/statehook/internal/archiver/protocol"
	"github.com/statehook/statehook/internal/archiver/walstore"
)

func walCommands() []command {
	return []command{
		newCommand(protocol.UploadWAL, uploadWAL),
		newCommand(protocol.DownloadWAL, downloadWAL),
		newCommand(protocol.ListWAL, listWAL),
	}
}

func (s session) wal() walstore.Archive { return walstore.Archive{Bucket: s.bucket, Store: s.store} }

func uploadWAL(ctx context.Context, s session, paths []string) (protocol.Nothing, error) {
	finished := func(name string) { s.report(protocol.Progress{Finished: name}) }
	return protocol.Nothing{}, s.wal().Upload(ctx, paths, finished)
}

func downloadWAL(ctx context.Context, s session, files []protocol.Download) (protocol.Nothing, error) {
	return protocol.Nothing{}, s.wal().Download(ctx, files)
}

func listWAL(ctx context.Context, s session, query protocol.WALQuery) ([]string, error) {
	return s.wal().List(ctx, query)
}
