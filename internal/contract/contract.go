// Package contract is all that the hook service and the manager in a PostgreSQL Pod say to each other: paths,
// the plan, the report and capabilities. It touches nothing.
//
// A running manager may be older than the hooks, so a name or a JSON field may be added here, but never changed.
package contract

import (
	"path"

	"github.com/statehook/statehook/api/v1alpha1"
)

// Where the volumes are mounted. PostgreSQL uses a directory below each mount point, which it can own.
const (
	DataMount      = "/var/lib/postgresql/data"
	WALMount       = "/var/lib/postgresql/wal"
	TablespaceRoot = "/var/lib/postgresql/tablespaces"

	DataDir = DataMount + "/pgdata"
	WALDir  = WALMount + "/pg_wal"

	// ScratchMount is shared by the init container and the main one.
	ScratchMount = "/controller"
	// Manager is where the init container puts the manager's binary.
	Manager = ScratchMount + "/manager"
	// Archiver is where the init container puts the client of object stores.
	Archiver = ScratchMount + "/archiver"
	// PasswdFile is written beside the [Manager] by the init container, and is the main container's /etc/passwd.
	PasswdFile = "passwd"
	// SocketDir holds PostgreSQL's Unix socket.
	SocketDir = ScratchMount + "/run"

	// InputMount holds the files that the hooks hand to the manager.
	InputMount = "/etc/statehook"
)

// TablespaceMount is where a tablespace's volume is mounted.
func TablespaceMount(name string) string { return path.Join(TablespaceRoot, name) }

// Superuser is the role that initdb makes.
const Superuser = "postgres"

// ReplicationRole is the login of replicas, of pg_rewind and of backups. It has a certificate and no password.
const ReplicationRole = "streaming_replica"

// AdminRole is the login with which the hooks make a Database on the Cluster. It is no superuser.
const AdminRole = "statehook_admin"

// Recovery is where a recovery Job finds its base backup and its WAL.
type Recovery struct {
	// Store has its ServerName set. It is nil for snapshots without an archive.
	Store *v1alpha1.ObjectStore `json:"store,omitempty"`
	// BackupID is empty if the Job is to pick the backup.
	BackupID string `json:"backupID,omitempty"`
	// Target takes the place of spec.bootstrap.recovery.recoveryTarget, in a Job that is no bootstrap.
	Target *v1alpha1.RecoveryTarget `json:"target,omitempty"`
	// Primary is set for a restore in place. It is the host name of the primary whose place the result is to take.
	Primary string `json:"primary,omitempty"`
}

// The ports of an instance.
const (
	PostgresPort = 5432
	StatusPort   = 8000
	MetricsPort  = 9187
)

// The manager's environment.
const (
	EnvPodName   = "POD_NAME"
	EnvNamespace = "NAMESPACE"
	EnvCluster   = "CLUSTER_NAME"
	EnvPodUID    = "STATEHOOK_POD_UID"
	EnvPodIP     = "STATEHOOK_POD_IP"
	// EnvInstance names the instance that a Pod or Job is for.
	EnvInstance = "STATEHOOK_INSTANCE"
	// EnvVolumeUID is the UID of the data PVC that a Job fills. It tells a restored snapshot from its source.
	EnvVolumeUID = "STATEHOOK_VOLUME_UID"
	// EnvJobName and EnvJobUID are those of the Job that takes the [ProgressAnnotation]. Both may be unset.
	EnvJobName = "STATEHOOK_JOB"
	EnvJobUID  = "STATEHOOK_JOB_UID"
	// EnvRecovery is a [Recovery], as JSON.
	EnvRecovery = "STATEHOOK_RECOVERY"
	// EnvHugePages lists the sizes of huge pages that the container may use, as in "1048576kB 2048kB", or is
	// [NoHugePages]. The Pods of release 0.1.0 lack it.
	EnvHugePages = "STATEHOOK_HUGE_PAGES"
	// EnvAppUser comes from the application's Secret, so that a Job cannot start without that Secret.
	EnvAppUser = "APP_USERNAME"
)

// NoHugePages is the value of [EnvHugePages] for a container without a limit of huge pages.
const NoHugePages = "none"

// ClusterLabel holds the Cluster's name, on its children and on its Lease.
const ClusterLabel = "statehook.dev/cluster"

// The role labels, and their two values. Both labels say the same. Only managers write them on a Pod.
const (
	RoleLabel      = "cnpg.io/instanceRole"
	ShortRoleLabel = "role"

	Primary = "primary"
	Replica = "replica"
)
