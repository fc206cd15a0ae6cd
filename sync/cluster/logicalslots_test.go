package cluster_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"k8s.io/apimachinery/pkg/api/meta"

	"github.com/statehook/statehook/internal/contract"
	"github.com/statehook/statehook/sync/cluster"
)

type slotReport = contract.LogicalSlotReport

var (
	cdc          = []string{"cdc"}
	replicaSlots = []string{"_cnpg_pg_2", "_cnpg_pg_3"}
)

// reportSlots gives pg-1, pg-2 and pg-3 their reports, and lets the Cluster settle.
func (w world) reportSlots(primary, second, third slotReport) {
	for name, slots := range map[string]slotReport{"pg-1": primary, "pg-2": second, "pg-3": third} {
		w.report(name, func(report *contract.Report) { report.LogicalSlots = slots })
	}
	w.MustSettle()
}

func TestAConditionNamesEachLogicalSlotThatIsAtRisk(t *testing.T) {
	w := threeInstances(t)
	assert.Nil(t, meta.FindStatusCondition(w.status().Conditions, cluster.ConditionLogicalSlots))
	w.withoutManagers()
	kept := slotReport{Failover: cdc, WaitsFor: replicaSlots}
	copied := slotReport{Copies: cdc}
	for _, test := range []struct {
		primary, third slotReport
		reason, words  string
	}{
		{slotReport{Unmarked: cdc, Obstacle: "it is old"}, slotReport{}, "CannotCopy", "because it is old: cdc."},
		{slotReport{Unmarked: cdc}, slotReport{}, "FailoverOff", "option: cdc."},
		{kept, slotReport{}, "CopyMissing", "A failover to pg-3 loses"},
		{kept, slotReport{Own: cdc}, "NameTaken", "of its own named cdc"},
		{slotReport{Failover: cdc, HeldUpBy: replicaSlots[1:]}, copied, "ConsumersWaiting", "_cnpg_pg_3"},
		{slotReport{Failover: cdc, WaitsFor: replicaSlots[:1]}, copied, "ConsumersMayGetAhead", "to pg-3"},
		{slotReport{Invalidated: cdc}, slotReport{}, "SlotInvalidated", "cdc"},
		{kept, copied, "Copied", "cdc"},
	} {
		w.reportSlots(test.primary, copied, test.third)
		w.requireFinding(t, cluster.ConditionLogicalSlots, test.reason, test.words, true)
		isTrue := meta.IsStatusConditionTrue(w.status().Conditions, cluster.ConditionLogicalSlots)
		assert.Equal(t, test.reason == "Copied", isTrue, test.reason)
	}

	for _, old := range []string{"pg-3", "pg-1"} {
		w.report(old, func(report *contract.Report) { report.Capabilities = nil })
		w.MustSettle()
		w.requireFinding(t, cluster.ConditionLogicalSlots, "ManagerTooOld", "Pod "+old, true)
	}
}

func TestASwitchoverSaysWhatBecomesOfLogicalSlots(t *testing.T) {
	w := threeInstances(t)
	w.withoutManagers()
	w.askForSwitchover("pg-2")
	w.reportSlots(slotReport{Unmarked: cdc, Obstacle: "it is old"}, slotReport{}, slotReport{})
	w.requireFinding(t, cluster.ConditionSwitchedOver, "SwitchingOver", "That loses these logical slots: cdc.", false)

	w.reportSlots(slotReport{Failover: cdc}, slotReport{}, slotReport{})
	w.requireFinding(t, cluster.ConditionSwitchedOver, "CopyingLogicalSlots", "cdc", false)
	assert.Contains(t, w.plan(), `"switchover":{"from":"pg-1","to":"pg-2"}`)

	w.reportSlots(slotReport{Failover: cdc}, slotReport{Copies: cdc}, slotReport{})
	assert.Contains(t, w.plan(), `"to":"pg-2","copiedSlots":["cdc"]`)
}

func TestARollPrefersTheSuccessorThatHasTheLogicalSlots(t *testing.T) {
	w := threeInstances(t)
	w.editYAML(t, `{primaryUpdateMethod: switchover}`)
	w.MustSettle()
	w.withoutManagers()
	w.report("pg-1", func(report *contract.Report) { report.NeedsRestart = true })
	w.reportSlots(slotReport{Failover: cdc}, slotReport{}, slotReport{Copies: cdc})
	assert.Contains(t, w.plan(), `"from":"pg-1","to":"pg-3"`)
}
