package basebackup

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"

	"github.com/statehook/statehook/internal/archiver/replication"
)

// begin returns an open session only if it succeeds.
func (a *attempt) begin(
	ctx context.Context, all catalog, incremental bool,
) (*replication.Server, *replication.Backup, error) {
	server, err := replication.Connect(ctx, a.request.Source)
	if err != nil {
		return nil, nil, fmt.Errorf("connecting to the server: %w", err)
	}
	backup, err := a.beginOn(ctx, server, all, incremental)
	if err != nil {
		server.Close()
		return nil, nil, fmt.Errorf("starting the backup: %w", err)
	}
	return server, backup, nil
}

func (a *attempt) beginOn(
	ctx context.Context, server *replication.Server, all catalog, incremental bool,
) (*replication.Backup, error) {
	if a.request.System != "" && server.System != a.request.System {
		return nil, errors.New("another database has the server's address")
	}
	a.info = info{
		status:      statusDone,
		name:        namePrefix + a.request.Name,
		system:      server.System,
		version:     server.Version,
		dataDir:     server.DataDir,
		segmentSize: server.SegmentSize,
		extras:      &extras{Objects: map[string]int64{}},
	}
	var err error
	a.info.began, err = readClock(ctx, server)
	if err != nil {
		return nil, err
	}
	names, err := server.Rows(ctx, "SELECT oid, spcname FROM pg_tablespace")
	if err != nil {
		return nil, err
	}
	if incremental {
		if err := a.offerParent(ctx, server, all); err != nil {
			return nil, err
		}
	}
	backup, err := server.StartBackup(ctx, replication.Options{
		Label:               a.info.name,
		ImmediateCheckpoint: a.ImmediateCheckpoint,
		Incremental:         a.info.parent() != "",
		Patience:            a.request.Patience,
	})
	if err != nil {
		return nil, err
	}
	return backup, a.noteDirectories(backup.Directories, names)
}

// offerParent sends the manifest of the backup to build on, or notes why there is none.
func (a *attempt) offerParent(ctx context.Context, server *replication.Server, all catalog) error {
	parent, whyNone := chooseParent(all, server.Facts)
	if parent == nil {
		a.whyFull = whyNone
		return nil
	}
	// Reading it twice keeps a damaged one from failing every later backup.
	err := readManifest(ctx, a.Bucket, parent, func(manifestFile) {})
	if _, isDamaged := errors.AsType[DamageError](err); isDamaged {
		a.whyFull = err.Error()
		return nil
	}
	if err != nil {
		return err
	}
	manifest, err := openManifest(ctx, a.Bucket, parent)
	if err != nil {
		return err
	}
	defer manifest.Close()
	a.info.extras.Parent = parent.id
	return server.UploadManifest(ctx, manifest)
}

// noteDirectories takes the tablespaces' names from rows of an OID and a name.
func (a *attempt) noteDirectories(directories []replication.Directory, names [][]string) error {
	for _, directory := range directories {
		a.info.extras.DatabaseBytes += directory.Size
		if directory.OID == dataDirOID {
			continue
		}
		oid := strconv.FormatUint(uint64(directory.OID), 10)
		index := slices.IndexFunc(names, func(row []string) bool { return row[0] == oid })
		if index < 0 {
			return fmt.Errorf("the tablespace at %s was created during the checkpoint", directory.Location)
		}
		found := tablespace{name: names[index][1], oid: directory.OID, location: directory.Location}
		a.info.tablespaces = append(a.info.tablespaces, found)
	}
	return nil
}
