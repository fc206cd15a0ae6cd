package contract

// UpgradePlan is what the managers need to know of a major upgrade.
type UpgradePlan struct{}
