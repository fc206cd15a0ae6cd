package contract

// PoolerPlan says what the Cluster's Poolers need of its instances.
type PoolerPlan struct{}
