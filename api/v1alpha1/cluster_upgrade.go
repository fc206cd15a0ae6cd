package v1alpha1

// UpgradeSettings are the fields of a Cluster's spec that steer a major upgrade.
type UpgradeSettings struct{}

// UpgradeStatus is the part of a Cluster's status that is about major upgrades.
type UpgradeStatus struct{}
