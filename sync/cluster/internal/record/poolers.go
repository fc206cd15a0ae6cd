package record

// PoolerAnswer says what a Cluster cannot do for a Pooler. Each text is empty if there is nothing to say.
type PoolerAnswer struct {
	// Hibernates is set while the Cluster is to have no Pods, and HasPrimary while one of them has that role.
	Hibernates bool `json:"hibernates,omitempty"`
	HasPrimary bool `json:"hasPrimary,omitempty"`
	// IsReplica is set for a replica cluster, which cannot make the Pooler's role.
	IsReplica bool `json:"isReplica,omitempty"`
	// OldManager names a Pod that does not let that role in.
	OldManager string `json:"oldManager,omitempty"`
	// ServerProblem says why there is no certificate for PgBouncer to show, and RoleProblem why the role has none.
	ServerProblem string `json:"serverProblem,omitempty"`
	RoleProblem   string `json:"roleProblem,omitempty"`
}
