package database

import (
	"errors"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/statehook/statehook/api/v1alpha1"
	"github.com/statehook/statehook/internal/contract"
	"github.com/statehook/statehook/internal/service/fault"
	"github.com/statehook/statehook/internal/service/sqladmin"
	mc "github.com/statehook/statehook/metacontroller"
	"github.com/statehook/statehook/sync/cluster"
)

// location is a server, and the name of this installation in the ownership marks there.
type location struct {
	server       sqladmin.Server
	installation string
}

// Locate works out where a Database lives, and under which mark.
func (s Syncer) Locate(req *Request) (sqladmin.Tenant, *Trouble) {
	parent := req.Parent
	found, trouble := s.locateServer(req)
	if trouble != nil {
		return sqladmin.Tenant{}, trouble
	}
	faults, trouble := s.injectedFaults(parent, found.server.Engine)
	tenant := sqladmin.Tenant{
		Server:      found.server,
		Name:        parent.Spec.Name,
		Faults:      faults,
		UseExisting: parent.Spec.UseExisting,
		OwnerRole:   parent.Spec.Owner,
		Guest:       parent.IsGuest(),
		Owner: sqladmin.Owner{
			Installation: found.installation,
			Namespace:    parent.Namespace,
			Name:         parent.Name,
			UID:          string(parent.UID),
		},
	}
	if parent.Spec.ClusterRef != nil {
		host := relatedCluster(req)
		// A related object comes without defaults.
		host.Default()
		application, _ := host.Spec.Bootstrap.Application()
		tenant.OfBootstrap = tenant.Name == application.Database
		tenant.HasGuests = len(host.Spec.Databases.AllowedNamespaces) > 0
	}
	return tenant, trouble
}

// CheckAwake keeps SQL away from a Cluster that hibernates. One that is being deleted will not wake up.
func CheckAwake(req *Request) *Trouble {
	if req.Parent.Spec.ClusterRef == nil {
		return nil
	}
	host := relatedCluster(req)
	if host == nil || !cluster.Hibernates(host) || host.DeletionTimestamp != nil {
		return nil
	}
	return holding(ReasonClusterHibernated, "The Cluster %s hibernates. Waiting for it to wake up.",
		ClusterName(req.Parent))
}

func (s Syncer) locateServer(req *Request) (location, *Trouble) {
	if req.Parent.Spec.ClusterRef != nil {
		return locateOnCluster(req)
	}
	return s.locateRegistered(req)
}

var errUsedByCluster = errors.New("is in use by the Cluster itself")

// CheckName refuses a name that the located server keeps for itself. An error completes a sentence about the name.
func CheckName(req *Request, tenant sqladmin.Tenant) error {
	isReserved := req.Parent.Spec.ClusterRef != nil && reservedByCluster(relatedCluster(req), tenant.Name)
	// With useExisting, the name is no login's, and the bootstrap's database is only borrowed.
	if isReserved && !tenant.UseExisting {
		return errUsedByCluster
	}
	return tenant.Server.CheckName(tenant.Name)
}

// checkOwnerName is [CheckName] for spec.owner, which may well be the owner of the Cluster's own database.
func checkOwnerName(server sqladmin.Server, owner string) error {
	switch owner {
	case contract.ReplicationRole, contract.MetricsRole, contract.PoolerRole:
		return errUsedByCluster
	case "postgres":
		return nil
	}
	return server.CheckName(owner)
}

// injectedFaults reads the failures that a test asks for. Outside the namespaces for that, there are none.
func (s Syncer) injectedFaults(parent *v1alpha1.Database, engine sqladmin.Engine) (fault.Scenario, *Trouble) {
	if s.FaultNamespacePrefix == "" || !strings.HasPrefix(parent.Namespace, s.FaultNamespacePrefix) {
		return nil, nil
	}
	scenario, err := fault.Parse(parent.Annotations[fault.Annotation], sqladmin.FaultPoints(engine))
	if err != nil {
		return nil, stalling(ReasonInvalidScenario, "Correct the annotation %s: %v.", fault.Annotation, err)
	}
	return scenario, nil
}

// defaultInstallation is the UID of kube-system. If the request lacks that, otherCure ends the advice.
func defaultInstallation(observed *mc.Observed, otherCure string) (string, *Trouble) {
	system := mc.Namespaces.Related(observed, "", metav1.NamespaceSystem)
	if system == nil || system.UID == "" {
		return "", holding(ReasonInstallationUnknown,
			"The request lacks the Namespace kube-system, whose UID names this installation. Use hook version v2%s.",
			otherCure)
	}
	return string(system.UID), nil
}
