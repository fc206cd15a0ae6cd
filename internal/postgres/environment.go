package postgres

import "os"

// clientDemands are libpq's variables that apply even beside a full connection string. The others are
// overridden where they matter, and may be meant for an extension or an import.
var clientDemands = []string{
	"PGHOSTADDR", "PGPORT", "PGDATABASE", "PGSERVICE", "PGOPTIONS", "PGTARGETSESSIONATTRS",
	"PGCHANNELBINDING", "PGREQUIREAUTH", "PGREQUIREPEER", "PGGSSENCMODE", "PGSSLCERTMODE", "PGSSLNEGOTIATION",
}

// DropClientDemands keeps an application's Secret in spec.envFrom from breaking or redirecting the
// connections of the manager, its tools and replication.
func DropClientDemands() {
	for _, name := range clientDemands {
		_ = os.Unsetenv(name)
	}
}
