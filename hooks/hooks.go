// Package hooks ties each kind's sync and finalize functions together into a controller. For the simulator,
// it also has the actors (pretend*.go) that stand in for statehook's own Pods and for other operators.
//
// The package itself touches nothing. The Database hooks reach SQL servers through [Options.Admin].
package hooks

import (
	"errors"
	"fmt"

	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/statehook/statehook/api/v1alpha1"
	"github.com/statehook/statehook/internal/common/version"
	"github.com/statehook/statehook/internal/service/sqladmin"
	mc "github.com/statehook/statehook/metacontroller"
	"github.com/statehook/statehook/sync/backup"
	"github.com/statehook/statehook/sync/cinder"
	"github.com/statehook/statehook/sync/cluster"
	"github.com/statehook/statehook/sync/database"
	"github.com/statehook/statehook/sync/schedule"
)

const oldestPostgres = 13

// Options are the settings of the service that the hooks depend on.
type Options struct {
	// Namespace is the service's own, and holds the Secrets that register SQL servers.
	Namespace string
	// OperatorImage holds the manager binary.
	OperatorImage string
	// DefaultPostgresImage is for new Clusters without spec.imageName. Empty means [cluster.DefaultPostgresImage].
	DefaultPostgresImage string
	// CreateAnyService adds each Cluster's <name>-any Service.
	CreateAnyService bool
	// AssignedUsers runs the Pods of new parents as the user that OpenShift assigns to their namespace.
	AssignedUsers bool
	// ClusterDomain is the DNS domain of the Kubernetes cluster. Empty means cluster.local.
	ClusterDomain string
	// Events adds an Event for each transition of a parent.
	Events bool
	// FaultNamespacePrefix starts the namespaces in which Databases may inject faults. Empty means none.
	FaultNamespacePrefix string
	// Admin runs the SQL of Databases.
	Admin sqladmin.Admin
}

// Offline returns the default options, with which no hook opens a connection.
func Offline() Options {
	return Options{
		Namespace:            "statehook",
		OperatorImage:        "statehook:" + version.Version,
		DefaultPostgresImage: cluster.DefaultPostgresImage,
		Admin:                sqladmin.Pretend{},
	}
}

// Validate refuses options that would make every answer wrong.
func (o Options) Validate() error {
	// Metacontroller reads an empty namespace as all of them.
	if len(validation.IsDNS1123Label(o.Namespace)) > 0 {
		return fmt.Errorf("%q is not the name of a namespace", o.Namespace)
	}
	if o.OperatorImage == "" {
		return errors.New("the operator image is empty")
	}
	if o.ClusterDomain != "" && len(validation.IsDNS1123Subdomain(o.ClusterDomain)) > 0 {
		return fmt.Errorf("the cluster domain %q must be a DNS name in lower case, such as cluster.local",
			o.ClusterDomain)
	}
	example := v1alpha1.ClusterSpec{ImageName: o.DefaultPostgresImage}
	if o.DefaultPostgresImage != "" && example.MajorVersion() < oldestPostgres {
		return fmt.Errorf("the tag of the default PostgreSQL image %q must show its version, %d or later",
			o.DefaultPostgresImage, oldestPostgres)
	}
	return nil
}

// All returns the controller of every kind.
func All(options Options) []mc.Kind {
	clusters := cluster.Settings{
		OperatorImage:    options.OperatorImage,
		OperatorVersion:  version.Version,
		CreateAnyService: options.CreateAnyService,
		DefaultImage:     options.DefaultPostgresImage,
		AssignedUsers:    options.AssignedUsers,
		ClusterDomain:    options.ClusterDomain,
		ManagerEvents:    options.Events,
	}
	databases := database.Syncer{
		Namespace:            options.Namespace,
		Admin:                options.Admin,
		OperatorImage:        options.OperatorImage,
		FaultNamespacePrefix: options.FaultNamespacePrefix,
		AssignedUsers:        options.AssignedUsers,
	}
	cinders := Cinder()
	cinders.Sync = cinder.Settings{AssignedUsers: options.AssignedUsers}.Sync
	return []mc.Kind{
		withEvents(options, Cluster(clusters), clusterFacts...),
		withEvents(options, Backup(backup.Syncer{Clusters: clusters})),
		withEvents(options, ScheduledBackup(schedule.Syncer{Clusters: clusters})),
		withEvents(options, DatabaseRole()),
		withEvents(options, Pooler(clusters)),
		withEvents(options, Publication()),
		withEvents(options, Subscription()),
		withEvents(options, Database(databases)),
		withEvents(options, cinders, cinderFacts...),
		withEvents(options, CinderBackend()),
		withEvents(options, CinderBackupBackend()),
	}
}
