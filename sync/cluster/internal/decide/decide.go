// Package decide is the second step of a Cluster's sync. It runs an ordered list of operations over the observed
// state. Each adds to the plan, and says in a condition what it waits for. It builds no child, and touches
// nothing but the request's source of randomness, for new passwords and keys.
//
// No operation runs to its end in one sync. It takes the next step that the state allows, and a later sync
// sees the result. None decides who is primary: the managers do that.
package decide

import (
	"github.com/statehook/statehook/internal/contract"
	"github.com/statehook/statehook/sync/cluster/internal/condition"
	"github.com/statehook/statehook/sync/cluster/internal/observe"
	"github.com/statehook/statehook/sync/cluster/internal/plan"
	"github.com/statehook/statehook/sync/cluster/internal/record"
	"github.com/statehook/statehook/sync/cluster/internal/report"
)

// operation reads the state and what earlier operations have decided, and adds to the draft.
type operation func(*observe.State, *draft)

// operations run in this order for a valid spec. The order also says whose condition is shown: of equally severe
// ones, Ready repeats the first.
var operations = []operation{
	endAdoption,
	releaseStrayPods,
	check(report.Fences),
	awaitHibernation,
	endHibernation,

	// Which generation of instances serves. The rest is about that one.
	restoreInPlace,
	keepSetAside,

	// Which instances are added.
	forgetLostInstances,
	bootstrap,
	unlessCuttingOver(replace),
	unlessCuttingOver(scaleUp),

	// What all instances need.
	followSite,
	servePoolers,
	issueCredentials,
	offerServices,
	offerPodMonitor,
	limitEvictions,
	grantAccess,
	check(report.DetachedVolumes),
	check(report.LostVolumes),
	check(report.LostNodes),
	check(report.Bootstrap),
	check(report.MissingReferences),

	// Which instance is given up or disrupted. These ask the arbiter.
	keepStop,
	unlessCuttingOver(scaleDown),
	switchOver,
	unlessCuttingOver(roll),
	unlessCuttingOver(beginStop),

	// What each instance has, and how it is doing. From here on, the decisions above are carried out.
	unlessCuttingOver(runInstances),
	keepDetached,
	check(report.Zones),
	check(report.Instances),
	check(report.Archive),
	check(report.LogicalSlots),
	check(report.Settings),
	awaitNewPods,

	writeConfig,
	shareFacts,
}

// upkeep runs in place of the operations while the spec is invalid, and goes by the last valid spec. It keeps the
// instances in service. It changes no volume, starts no Job, and restarts nothing.
var upkeep = []operation{
	releaseStrayPods,
	check(report.Fences),
	awaitHibernation,
	endHibernation,

	followSite,
	servePoolers,
	issueCredentials,
	offerServices,
	offerPodMonitor,
	limitEvictions,
	grantAccess,
	check(report.DetachedVolumes),
	check(report.LostVolumes),
	check(report.LostNodes),

	keepStop,
	switchOver,
	writePlanOnly,
	updateCopiesOfRecord,

	runPods,
	check(report.Zones),
	check(report.Instances),
	check(report.Archive),
	check(report.LogicalSlots),
	check(report.Settings),
	awaitNewPods,
}

// hibernation runs in place of the operations while the Cluster hibernates. It keeps all but the Pods and the Jobs.
var hibernation = []operation{
	endAdoption,
	releaseStrayPods,
	keepSetAside,
	keepSwitchoverDone,
	hibernate,

	followSite,
	servePoolers,
	issueCredentials,
	offerServices,
	offerPodMonitor,
	grantAccess,
	check(report.DetachedVolumes),
	check(report.LostVolumes),

	keepHibernatedVolumes,
	keepDetached,
	writeConfig,
	shareFacts,
}

// hibernationWithoutSpec is for a Cluster that hibernates while its spec is invalid.
var hibernationWithoutSpec = []operation{
	releaseStrayPods,
	keepSwitchoverDone,
	hibernate,
	issueCredentials,
	writePlanOnly,
	updateCopiesOfRecord,
}

// draft is the plan while it is being made, with what the operations tell each other.
type draft struct {
	plan.Plan
	conditions condition.Reporter
	arbiter    arbiter

	// replacements is how many instances the Cluster needs beyond spec.instances for now.
	replacements int
	// stayingPrimary is to keep its role while its Pod is replaced, or "".
	stayingPrimary string
	// doneSwitchover is the user's request for a switchover, once it has been carried out.
	doneSwitchover string

	// hibernation is what the plan is to remember.
	hibernation contract.Hibernation
	// wakesFirst is the only instance that gets a new Pod for now, or nil.
	wakesFirst *observe.Instance

	// site and poolers go into the plan for the managers.
	site    contract.SitePlan
	poolers contract.PoolerPlan

	// restores is what the ConfigMap is to record.
	restores record.Restores
	// staged is nil unless a staged generation runs.
	staged *stagedDraft
	// isCuttingOver is set while the serving instances are stopped, to make way for the staged ones.
	isCuttingOver bool
}

func newDraft(state *observe.State, conditions condition.Reporter) *draft {
	d := &draft{conditions: conditions, restores: state.Restores}
	d.site = state.Memory.Plan.Site
	d.poolers = state.Memory.Plan.Poolers
	d.Lineup = plan.NewLineup(state.Instances)
	return d
}

// Plan decides what a Cluster's children are to be, and reports its conditions.
func Plan(state *observe.State, conditions condition.Reporter) *plan.Plan {
	d := newDraft(state, conditions)
	for _, run := range operationsFor(state) {
		run(state, d)
	}
	return &d.Plan
}

func operationsFor(state *observe.State) []operation {
	switch {
	case hibernates(state) && state.SpecInvalid:
		return hibernationWithoutSpec
	case hibernates(state):
		return hibernation
	case state.SpecInvalid:
		return upkeep
	}
	return operations
}

// check gives a place in the order to a function that only reports conditions.
func check(run func(*observe.State, plan.Lineup, condition.Reporter)) operation {
	return func(state *observe.State, d *draft) { run(state, d.Lineup, d.conditions) }
}

// pick chooses one of several instances. Each preference narrows the choice, unless no instance would be left.
// Of those that remain, it takes the one with the highest serial.
func pick(instances observe.Instances, preferences ...func(*observe.Instance) bool) *observe.Instance {
	for _, prefer := range preferences {
		if preferred := instances.Where(prefer); len(preferred) > 0 {
			instances = preferred
		}
	}
	return instances[len(instances)-1]
}
