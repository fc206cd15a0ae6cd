package chore

import "github.com/statehook/statehook/internal/manager/postgres"

// All makes an instance's background chores. Their problems are reported in this order.
func All(layout postgres.Layout) []Chore {
	return []Chore{
		&roles{layout: layout},
		&managedRoles{layout: layout},
		&tablespaces{layout: layout},
		&extensionImages{layout: layout},
		&extensions{layout: layout},
		&databases{layout: layout},
		&logicalSlots{layout: layout},
		&logicalObjects{layout: layout},
		&physicalSlots{layout: layout},
		&spaceWarning{layout: layout},
		&volumeSizes{layout: layout},
		&metricsRole{layout: layout},
		&poolerRole{layout: layout},
		&growth{},
		&upgradeStatistics{layout: layout},
	}
}
