// Package names holds the names of a Cluster's children, and the keys of their labels and annotations.
// Users and running Pods rely on all of them, so none ever changes. It touches nothing.
package names

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/types"

	"github.com/statehook/statehook/api/v1alpha1"
)

// Instance names an instance, its Pod and its data PVC. Serials start at 1.
func Instance(cluster string, serial int) string { return cluster + "-" + strconv.Itoa(serial) }

// Serial reads an instance's serial from the name of its PVC, Job or Pod, which unlike an annotation
// cannot be edited. It is 0 for any other name.
func Serial(cluster, child string) int {
	rest := strings.TrimPrefix(child, cluster+"-")
	digits, _, _ := strings.Cut(rest, "-")
	serial, err := strconv.Atoi(digits)
	if err != nil || serial <= 0 || !strings.HasPrefix(child+"-", Instance(cluster, serial)+"-") {
		return 0
	}
	return serial
}

// The role of a Job says what it does. It ends the Job's name, and is the name of its container.
const (
	JobInitDB           = "initdb"
	JobImport           = "import"
	JobFullRecovery     = "full-recovery"
	JobSnapshotRecovery = "snapshot-recovery"
	JobBaseBackup       = "pgbasebackup"
	JobJoin             = "join"
	JobAdopt            = "adopt"
)

// BootstrapRole is the role of a Cluster's first Job, unless the volumes turn out to come from snapshots.
func BootstrapRole(bootstrap *v1alpha1.Bootstrap) string {
	switch {
	case bootstrap.Recovery != nil:
		return JobFullRecovery
	case bootstrap.PgBaseBackup != nil:
		return JobBaseBackup
	case bootstrap.InitDB.Import != nil:
		return JobImport
	}
	return JobInitDB
}

// Job names the Job that fills an instance's volumes. The name is cut to fit a label of the Job's Pods.
func Job(instance, role string) string {
	return strings.TrimRight(fmt.Sprintf("%.63s", instance+"-"+role), "-")
}

// Adopter names the adoption Job and its account. The UID tells them from those of an earlier Cluster.
func Adopter(cluster string, uid types.UID) string {
	return fmt.Sprintf("%s%.5s", AdopterPrefix(cluster), uid)
}

// AdopterPrefix starts every [Adopter] of Clusters of that name.
func AdopterPrefix(cluster string) string { return cluster + "-" + JobAdopt + "-" }

// ConfigMap holds the spec and the plan for the managers, and is the Cluster's memory.
func ConfigMap(cluster string) string { return cluster + "-config" }

// BackupSource is the ConfigMap in which a Cluster answers its unfinished Backups.
func BackupSource(cluster string) string { return cluster + "-backup-source" }

// InputSecret holds every password, key and certificate that the managers read.
func InputSecret(cluster string) string { return cluster + "-input" }

// AppSecret holds the login of the application.
func AppSecret(cluster string) string { return cluster + "-app" }

// SuperuserSecret holds the login of the role postgres.
func SuperuserSecret(cluster string) string { return cluster + "-superuser" }

// AdminSecret holds the login with which Databases are made.
func AdminSecret(cluster string) string { return cluster + "-database-admin" }

// CASecret holds the certificate authority.
func CASecret(cluster string) string { return cluster + "-ca" }

// ServerSecret holds the certificate of the servers.
func ServerSecret(cluster string) string { return cluster + "-server" }

// ReplicationSecret holds the client certificate of the replicas.
func ReplicationSecret(cluster string) string { return cluster + "-replication" }

// WriteService leads to the primary.
func WriteService(cluster string) string { return cluster + "-rw" }

// ReadOnlyService leads to the replicas.
func ReadOnlyService(cluster string) string { return cluster + "-ro" }

// ReadService leads to every ready instance.
func ReadService(cluster string) string { return cluster + "-r" }

// StagedService leads to the primary of a staged generation, from which its replicas are copied.
func StagedService(cluster string) string { return cluster + "-staged" }

// AnyService leads to every instance, ready or not.
func AnyService(cluster string) string { return cluster + "-any" }

// UsualDomain is the DNS domain of a Kubernetes cluster, unless its admin has chosen another.
const UsualDomain = "cluster.local"

// QualifiedHost is the fully qualified host name of a Service. An empty domain means [UsualDomain].
func QualifiedHost(service, namespace, domain string) string {
	return service + "." + namespace + ".svc." + cmp.Or(domain, UsualDomain)
}

// PrimaryBudget is a second PodDisruptionBudget, which release 0.1.0 made and which is now deleted.
func PrimaryBudget(cluster string) string { return cluster + "-primary" }

// The containers of an instance's Pod. Jobs have the same init container.
const (
	InitContainer     = "bootstrap-controller"
	PostgresContainer = "postgres"
)
