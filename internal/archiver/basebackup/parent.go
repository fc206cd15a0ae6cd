package basebackup

import (
	"fmt"
	"slices"

	"github.com/statehook/statehook/internal/archiver/replication"
)

const (
	firstIncrementalMajor = 17
	// Each backup of a chain is one more that a restore has to download, and one more that must not be damaged.
	maxIncrementals = 30
	// A restore needs room for the incremental backups beside the database, so they may hold half of its size, or else
	// this much.
	smallChangeBytes = 256 << 20
)

// chooseParent returns the backup that an incremental one of the server can build on, or else why there is none.
func chooseParent(all catalog, server replication.Facts) (parent *folder, whyNone string) {
	major := server.Version / 10000
	switch {
	case major < firstIncrementalMajor:
		return nil, fmt.Sprintf("PostgreSQL %d has no incremental backups", major)
	case !server.SummarizesWAL:
		return nil, "the parameter summarize_wal is off"
	}
	whyNone = "the store has no backup to build on"
	for _, f := range slices.Backward(all.byAge()) {
		chain, err := all.chain(f.id)
		switch {
		case err != nil || f.info.system != server.System || f.info.major() != major:
		case f.info.endTimeline() != server.Timeline:
			whyNone = fmt.Sprintf("the store has no backup of the present timeline, %d", server.Timeline)
		case f.info.extras == nil:
			return nil, fmt.Sprintf("the newest backup, %s, was taken by barman-cloud and has no manifest", f.id)
		default:
			return extend(chain)
		}
	}
	return nil, whyNone
}

// extend returns the chain's newest backup, if another may follow it.
func extend(chain []*folder) (parent *folder, whyNot string) {
	newest := chain[0]
	var changes int64
	for _, f := range chain {
		if f.info.parent() != "" {
			changes += f.info.extras.FileBytes
		}
	}
	switch {
	case len(chain) > maxIncrementals:
		return nil, fmt.Sprintf("%d incremental backups have followed the last full one", maxIncrementals)
	case changes > max(newest.info.size()/2, smallChangeBytes):
		return nil, "the incremental backups since the last full one hold more than half of the database's size"
	}
	return newest, ""
}
