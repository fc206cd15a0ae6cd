package metrics

import (
	"cmp"
	"encoding/json"
	"os"
	"time"

	"github.com/statehook/statehook/internal/contract"
	"github.com/statehook/statehook/internal/manager/postgres"
)

// Instance is what the manager knows at one moment.
type Instance struct {
	// Input has no Hash until the manager has read it.
	Input *postgres.Input
	// IsPrimary is set while PostgreSQL accepts writes.
	IsPrimary bool
	// IsFenced is set while PostgreSQL is stopped because the user has fenced the instance.
	IsFenced bool
	// Site is zero outside a replica cluster.
	Site Site
	// Archive is nil for a Cluster without one.
	Archive *contract.ArchiveReport
	// Position is the end of the instance's WAL, which last changed at MovedAt.
	Position uint64
	MovedAt  time.Time
	// These count from the manager's start. Failovers and Switchovers are the instance's own promotions.
	Failovers, Switchovers, Fencings, Rewinds uint64
}

// Site is what the designated primary of a replica cluster knows of its source.
type Site struct {
	IsDesignated, Follows bool
	LagBytes              uint64
	LagSeconds            float64
}

func addSite(p *page, instance Instance) {
	p.gauge("cnpg_collector_replica_mode", "1 if the Cluster follows another.",
		truth(instance.Input.Plan.Site.Follow || instance.Site.IsDesignated))
	site := instance.Site
	if !site.IsDesignated {
		return
	}
	p.gauge("statehook_source_following", "1 while a replica cluster follows its source.", truth(site.Follows))
	p.gauge("statehook_source_lag_bytes", "WAL that the source is known to have, and that is not replayed yet.",
		float64(site.LagBytes))
	p.gauge("statehook_source_lag_seconds", "How far the replay is behind the source.", site.LagSeconds)
}

// readFacts returns zero while the hooks have none.
func readFacts(layout postgres.Layout) contract.Facts {
	var facts contract.Facts
	content, _ := os.ReadFile(layout.InputFile(contract.FactsFile))
	_ = json.Unmarshal(content, &facts)
	return facts
}

const (
	syncReplicasMetric = "cnpg_collector_sync_replicas"
	syncReplicasHelp   = "Synchronous replicas that the spec asks for (expected) and that commits wait for (observed)."
)

func addInstance(p *page, instance Instance, facts contract.Facts, name string) {
	p.gauge("statehook_instance_primary", "1 while the instance accepts writes, or is a designated primary.",
		truth(instance.IsPrimary || instance.Site.IsDesignated))
	const promotions, promotionsHelp = "statehook_promotions_total", "Times that the instance became the primary."
	p.counter(promotions, promotionsHelp, float64(instance.Failovers), "cause", "failover")
	p.counter(promotions, promotionsHelp, float64(instance.Switchovers), "cause", "switchover")
	p.counter("statehook_fencings_total", "Times that the instance was stopped because it had lost the Lease.",
		float64(instance.Fencings))
	p.counter("statehook_rewinds_total", "Times that the instance was rewound to follow the primary.",
		float64(instance.Rewinds))

	p.gauge("cnpg_collector_fencing_on", "1 while the user has fenced the instance.", truth(instance.IsFenced))
	addSite(p, instance)
	p.gauge("cnpg_collector_manual_switchover_required", "1 while the primary waits for the user to update it.",
		truth(facts.AwaitsUser == name))
	p.gauge("cnpg_collector_nodes_used", "Nodes that the instances are on, or -1 if that is not known.",
		float64(cmp.Or(facts.Nodes, -1)))

	var expected float64
	if synchronous := instance.Input.Spec.PostgreSQL.Synchronous; synchronous != nil {
		expected = float64(synchronous.Number)
	}
	p.gauge(syncReplicasMetric, syncReplicasHelp, expected, "value", "expected")
	// These two stand for CloudNativePG's minSyncReplicas and maxSyncReplicas.
	p.gauge(syncReplicasMetric, syncReplicasHelp, 0, "value", "min")
	p.gauge(syncReplicasMetric, syncReplicasHelp, 0, "value", "max")

	addBackups(p, instance, facts)
}
