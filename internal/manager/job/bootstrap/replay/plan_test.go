package replay

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/statehook/statehook/api/v1alpha1"
	"github.com/statehook/statehook/internal/contract"
	"github.com/statehook/statehook/internal/manager/job/bootstrap/waldump"
	"github.com/statehook/statehook/internal/manager/postgres"
)

func TestEachRecoveryTargetBecomesItsParameter(t *testing.T) {
	for target, want := range map[v1alpha1.RecoveryTarget]map[string]string{
		{TargetTime: "2030-01-02T03:04:05.6+01:00"}: {
			"recovery_target_time":      "2030-01-02 02:04:05.6+00",
			"recovery_target_inclusive": "true",
		},
		{TargetLSN: "0/1F", Exclusive: true}: {"recovery_target_lsn": "0/1F", "recovery_target_inclusive": "false"},
		{TargetXID: "010"}:                   {"recovery_target_xid": "10"},
		{TargetName: "x"}:                    {"recovery_target_name": "x"},
		{TargetImmediate: true}:              {"recovery_target": "immediate", "recovery_target_timeline": "current"},
	} {
		assert.Subset(t, Plan{}.Parameters(postgres.Layout{}, target), want)
	}
}

func TestAHoleIsToldFromDamageAndStaysHopeless(t *testing.T) {
	for _, reached := range []reach{
		{obstacle: "a hole in the backup's WAL", isHole: true},
		{obstacle: "a later hole", isHole: true, Tail: waldump.Tail{LastRecord: 1}},
		{obstacle: "damage"},
	} {
		_, err := reached.planFor(v1alpha1.RecoveryTarget{})
		require.ErrorAs(t, err, new(contract.HopelessError))
		assert.Equal(t, reached.isHole, IsHole(err), reached.obstacle)
	}
}
