package decide

import (
	"maps"
	"slices"
	"strings"

	"github.com/statehook/statehook/api/v1alpha1"
	"github.com/statehook/statehook/internal/contract"
	mc "github.com/statehook/statehook/metacontroller"
	"github.com/statehook/statehook/sync/cluster/internal/condition"
	"github.com/statehook/statehook/sync/cluster/internal/names"
	"github.com/statehook/statehook/sync/cluster/internal/observe"
	"github.com/statehook/statehook/sync/cluster/internal/plan"
	"github.com/statehook/statehook/sync/cluster/internal/record"
)

// writeConfig hands the spec and the decisions to the managers, through the ConfigMap. That is also the Cluster's
// memory, which a status cannot be, as it may be wiped. [observe.Memory] reads it in later syncs.
func writeConfig(state *observe.State, d *draft) {
	forManagers, instances := planForManagers(state, d), d.Lineup.All()
	data := map[string]string{contract.SpecFile: state.SpecFile}
	switch staging := d.restores.Staged; {
	case d.restores.Serving.Generation != state.Generation:
		// The staged generation's turn begins with this very write.
		forManagers, instances = planForManagers(state.Staged, d.staged.draft), d.staged.Lineup.All()
		data[contract.SpecFile] = state.Staged.SpecFile
	case staging != nil && d.staged != nil:
		if staging.ChangesVersion() {
			data[contract.StagedSpecFile] = state.Staged.SpecFile
		}
		forManagers.Staged = new(planForManagers(state.Staged, d.staged.draft))
		forManagers.Staged.Generation = contract.Generation{
			Number:        staging.Generation,
			FirstTimeline: staging.FirstTimeline,
			IsStaged:      true,
		}
		// The Poolers' login must work from the moment that the Service leads there.
		forManagers.Staged.Poolers = d.poolers
		instances = slices.Concat(instances, d.staged.Lineup.All())
	}
	forManagers.Fenced = state.Pauses.Fenced
	forManagers.Hibernation = d.hibernation
	forManagers.Site = d.site
	forManagers.Poolers = d.poolers
	forManagers.Upgrade = upgradeOrder(d.restores.Staged, state)
	turn := d.restores.Serving
	forManagers.Generation = contract.Generation{
		Number:        turn.Generation,
		FirstTimeline: turn.FirstTimeline,
		ServesSince:   turn.Since,
	}

	data[contract.PlanFile] = record.Encode(forManagers)
	for file, content := range data {
		if content != state.Memory.Data[file] {
			d.conditions.Wait(condition.ConfigApplied, "Applying",
				"Waiting for ConfigMap %s to take the spec.", names.ConfigMap(state.Name))
		}
	}
	if d.doneSwitchover != "" {
		data[names.SwitchoverKey] = d.doneSwitchover
	}
	if d.restores.Version > 0 {
		data[names.RestoresKey] = record.Encode(d.restores)
	}
	if claims := claimsToRemember(instances); len(claims) > 0 {
		data[names.VolumesKey] = strings.Join(claims, "\n")
	}
	rememberGrownSizes(state, data)
	d.Config = &plan.Config{Data: data, Provenance: state.Provenance, ObeysPauses: !state.Pauses.AreLeftOver}
}

// planForManagers is about one generation.
func planForManagers(state *observe.State, d *draft) contract.Plan {
	forManagers := contract.Plan{
		PendingTablespaces: pendingTablespaces(state.Spec.Tablespaces, d.Lineup.Active()),
		Restart:            d.arbiter.restart(),
		Stay:               d.stayingPrimary,
		Switchover:         d.arbiter.switchover(),
		Stopped:            d.arbiter.granted.stop,
		Retiring:           d.Lineup.Retiring(),
		DefaultTiming:      needsDefaultTiming(state),
		Zones:              map[string]string{},
	}
	for _, one := range d.Lineup.Active() {
		if one.Zone != "" {
			forManagers.Zones[one.Name] = one.Zone
		}
		if one.Phase == observe.Initializing {
			forManagers.Joining = append(forManagers.Joining, one.Name)
		} else {
			forManagers.Members = append(forManagers.Members, one.Name)
		}
	}
	return forManagers
}

// needsDefaultTiming is true beside an old manager. That waits for the default duration whatever the Lease says, and
// so could take over from a primary with a longer Lease that still runs.
func needsDefaultTiming(state *observe.State) bool {
	hasOwnTiming := state.Spec.PrimaryLease != v1alpha1.PrimaryLease{}
	return hasOwnTiming && state.Instances.Lacking(contract.FailoverTiming) != nil
}

// writePlanOnly passes on what the user's annotations ask for, and the end of a stop. It leaves the rest of the
// ConfigMap as the last valid spec had it.
func writePlanOnly(state *observe.State, d *draft) {
	memory := state.Memory
	forManagers := memory.Plan
	forManagers.Switchover = d.arbiter.switchover()
	forManagers.Stopped = d.arbiter.granted.stop
	forManagers.Fenced = state.Pauses.Fenced
	forManagers.Hibernation = d.hibernation
	forManagers.Site = d.site
	forManagers.Poolers = d.poolers
	if d.hibernation.IsOn() || memory.Plan.Hibernation.IsOn() {
		forManagers.Stay = d.stayingPrimary
	}
	callOffCutOver(state, d)
	forManagers.Upgrade = upgradeOrder(d.restores.Staged, state)
	isCalledOff := d.restores.Version != state.Restores.Version
	isSamePlan := record.Encode(forManagers) == record.Encode(memory.Plan)
	if isSamePlan && d.doneSwitchover == memory.DoneSwitchover && !isCalledOff {
		return
	}

	data := maps.Clone(memory.Data)
	if isCalledOff {
		data[names.RestoresKey] = record.Encode(d.restores)
	}
	data[contract.PlanFile] = record.Encode(forManagers)
	delete(data, names.SwitchoverKey)
	if d.doneSwitchover != "" {
		data[names.SwitchoverKey] = d.doneSwitchover
	}
	d.Config = &plan.Config{Data: data, Kept: mc.ConfigMaps.Applied(state.Objects, names.ConfigMap(state.Name))}
}

// claimsToRemember names the PVCs that hold data or have held it, so that no empty one ever takes their place.
func claimsToRemember(instances observe.Instances) []string {
	var claims []string
	for _, one := range instances {
		if one.Phase == observe.Detached {
			// Its PVCs are the user's to delete.
			continue
		}
		claims = append(claims, one.LostClaims...)
		for _, claim := range one.Claims {
			if claim.HasHeldData || (one.Filled && !claim.Unused) {
				claims = append(claims, claim.Name)
			}
		}
	}
	slices.Sort(claims)
	return claims
}

// pendingTablespaces names those that some Pod or Job does not mount, because they were added after it was made.
func pendingTablespaces(tablespaces []v1alpha1.Tablespace, instances observe.Instances) []string {
	workloads := 0
	mounts := map[string]int{}
	for _, one := range instances {
		for _, pod := range one.PodSpecs() {
			workloads++
			for _, volume := range pod.Volumes {
				mounts[volume.Name]++
			}
		}
	}
	var pending []string
	for _, tablespace := range tablespaces {
		if mounts[tablespace.VolumeName()] < workloads {
			pending = append(pending, tablespace.Name)
		}
	}
	return pending
}
