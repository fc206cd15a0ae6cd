package upgrade

import (
	"os"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/statehook/statehook/internal/contract"
	"github.com/statehook/statehook/internal/manager/disk"
	"github.com/statehook/statehook/internal/testing/disktest"
	"github.com/statehook/statehook/internal/testing/pgtest"
)

func mountDisks(p *pgtest.Pod) {
	for _, dir := range []string{contract.DataMount, contract.WALMount, contract.TablespaceMount("cold")} {
		p.MountDisk(dir)
	}
}

func TestFullPowerCutsDuringAnUpgrade(t *testing.T) {
	disktest.Require(t)
	old := newPrimary(t, middle(t), nil)
	pgtest.SweepPowerCuts(t, func(t *testing.T, cut *pgtest.PowerCut) {
		t.Helper()
		next := old.stage(t, newest(t), mountDisks)
		cut.Start(next.Pod, "upgrade")
		await(t, func() bool { return next.HasExited() || next.report().Checked })
		final := old.shutDown(t)
		cut.Begin()
		next.announce(1, final)
		hasEnded := cut.Strike(next.HasExited)
		old.serve(t)

		switch {
		case hasEnded:
			require.Zero(t, next.Wait())
			next.serve(t)
		case disk.Exists(next.Path(contract.DataDir + ".statehook-whole")), disk.Exists(next.Path(contract.DataDir)):
			require.Zero(t, next.Do("upgrade"))
			require.Equal(t, final, next.report().Upgraded)
			next.serve(t)
		default:
			require.False(t, next.report().Upgraded.IsKnown())
			require.NoError(t, os.Remove(next.Path(jobReportFile)))
			require.NoError(t, os.Remove(next.Path(primaryReportFile)))
			next.check(t)
			next.cutOver(t, old)
			old.serve(t)
		}
		require.Equal(t, "1000", next.value(t, countKept))
		requireOnlyNewData(t, next)
	},
		pgtest.BeforeLast("pg_upgrade creates a file"),
		pgtest.BeforeFirst("initdb syncs tablespaces"),
		pgtest.BeforeLast("manager syncs wal"),
	)
}

func TestFullAVolumeThatIsTooSmallIsRefused(t *testing.T) {
	disktest.Require(t)
	old := newPrimary(t, middle(t), nil)
	copySize := disk.Usage(old.Path(contract.DataDir))
	for name, room := range map[string]int64{"the copy": copySize / 2, "the new catalog": copySize + 15<<20} {
		t.Run("for "+name, func(t *testing.T) {
			next := old.stage(t, newest(t), mountDisks)
			space, err := disk.SpaceOf(next.Path(contract.DataMount))
			require.NoError(t, err)
			filler := make([]byte, int64(space.Free)-room)
			require.NoError(t, os.WriteFile(next.Path(contract.DataMount, "filler"), filler, 0o600))
			next.Start("upgrade")
			require.Contains(t, next.failure(t, contract.ExitHopeless), "a volume is too small")
			require.False(t, next.report().Checked)
		})
	}
}
