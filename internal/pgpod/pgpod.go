// Package pgpod is the contract between the hooks, which render a PostgreSQL instance's Pod, and the
// manager that runs in it. A running manager may be older than the hooks, so nothing here may change.
package pgpod

import "path"

// Where the volumes are mounted. PostgreSQL uses a directory below each mount point, which it can own.
const (
	DataMount      = "/var/lib/postgresql/data"
	WALMount       = "/var/lib/postgresql/wal"
	TablespaceRoot = "/var/lib/postgresql/tablespaces"

	DataDir = DataMount + "/pgdata"
	WALDir  = WALMount + "/pg_wal"

	// ScratchMount is shared by the init container and the main one.
	ScratchMount = "/controller"
	Manager      = ScratchMount + "/manager"
	SocketDir    = ScratchMount + "/run"

	// InputMount holds the files that the hooks hand to the manager.
	InputMount = "/etc/statehook"
)

// TablespaceMount is where a tablespace's volume is mounted.
func TablespaceMount(name string) string { return path.Join(TablespaceRoot, name) }

// The files in InputMount.
const (
	// SpecFile is the Cluster's last valid spec, as JSON.
	SpecFile     = "spec.json"
	PasswordFile = "app-password"
	CertFile     = "tls.crt"
	KeyFile      = "tls.key"
)

// The ports of an instance.
const (
	PostgresPort = 5432
	StatusPort   = 8000
)

// The manager's environment.
const (
	EnvPodName   = "POD_NAME"
	EnvNamespace = "NAMESPACE"
	EnvCluster   = "CLUSTER_NAME"
	// EnvAppUser comes from the application's Secret, so that a Job cannot start without that Secret.
	EnvAppUser = "APP_USERNAME"
)

// ClusterLabel holds the Cluster's name, on its children and on its Lease.
const ClusterLabel = "statehook.dev/cluster"

// Only managers write the role labels of a Pod.
const (
	RoleLabel      = "cnpg.io/instanceRole"
	ShortRoleLabel = "role"

	Primary = "primary"
	Replica = "replica"
)
