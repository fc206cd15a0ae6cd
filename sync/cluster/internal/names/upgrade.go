package names

import "github.com/statehook/statehook/api"

// JobUpgrade is the role of the Job that runs pg_upgrade.
const JobUpgrade = "major-upgrade"

// UpgradesAnnotation is on the ConfigMap and the data PVCs once a higher major version in the spec counts as a request
// for an upgrade.
const UpgradesAnnotation = api.KeyPrefix + "upgrades-by-image"
