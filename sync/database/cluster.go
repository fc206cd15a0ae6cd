package database

import (
	"cmp"
	"fmt"
	"net/netip"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/statehook/statehook/api/v1alpha1"
	"github.com/statehook/statehook/internal/contract"
	"github.com/statehook/statehook/internal/service/sqladmin"
	mc "github.com/statehook/statehook/metacontroller"
	"github.com/statehook/statehook/sync/cluster"
)

// This file finds the server of a Database with spec.clusterRef. Its host is the Cluster that it names.

func clusterNamespace(parent *v1alpha1.Database) string {
	return cmp.Or(parent.Spec.ClusterNamespace, parent.Namespace)
}

// ClusterName is how messages name a Database's Cluster.
func ClusterName(parent *v1alpha1.Database) string {
	if parent.IsGuest() {
		return parent.Spec.ClusterNamespace + "/" + parent.Spec.ClusterRef.Name
	}
	return parent.Spec.ClusterRef.Name
}

func clusterRules(parent *v1alpha1.Database) []mc.Rule {
	namespace, name := clusterNamespace(parent), parent.Spec.ClusterRef.Name
	return []mc.Rule{
		cluster.Type.Named(namespace, name),
		mc.Services.Named(namespace, cluster.WriteService(name)),
		mc.Secrets.Named(namespace, cluster.AdminSecret(name)),
	}
}

// relatedCluster is nil for a Cluster that does not allow the Database's namespace, just as for one that does not
// exist. So a tenant learns nothing about other namespaces.
func relatedCluster(req *Request) *v1alpha1.Cluster {
	parent := req.Parent
	source := cluster.Sources.Related(req.Observed, clusterNamespace(parent), parent.Spec.ClusterRef.Name)
	if source == nil || (parent.IsGuest() && !source.Spec.Databases.AllowsNamespace(parent.Namespace)) {
		return nil
	}
	return &source.Cluster
}

// ClusterIsGoing reports whether the Cluster of a Database with spec.clusterRef is being deleted.
func ClusterIsGoing(req *Request) bool {
	host := relatedCluster(req)
	return host != nil && host.DeletionTimestamp != nil
}

func missingCluster(parent *v1alpha1.Database) *Trouble {
	if parent.IsGuest() {
		return holding(ReasonClusterMissing, "There is no Cluster %s that allows this namespace. "+
			"Create it, or add %s to its spec.databases.allowedNamespaces.", ClusterName(parent), parent.Namespace)
	}
	return holding(ReasonClusterMissing, "There is no Cluster %s of %s in this namespace. Create it.",
		ClusterName(parent), v1alpha1.APIVersion)
}

// locateOnCluster finds the primary of the Database's Cluster. All that it reads is in the hands of the
// namespace's users, so it takes no host name and no port from there: only an IP that the API server chose.
func locateOnCluster(req *Request) (location, *Trouble) {
	if !cluster.Type.Known(req.Observed) {
		return location{}, unknownKind(cluster.Type.Resource)
	}
	host := relatedCluster(req)
	if host == nil {
		return location{}, missingCluster(req.Parent)
	}
	// A related object comes without defaults.
	host.Default()
	if followsASource(host) {
		return location{}, holding(ReasonReplicaCluster,
			"The Cluster %s is a replica cluster, which has its source's databases and accepts no writes. "+
				"Waiting for its promotion.", ClusterName(req.Parent))
	}
	service, trouble := childOf(req.Observed, host, mc.Services, cluster.WriteService(host.Name))
	if trouble != nil {
		return location{}, trouble
	}
	admin, trouble := childOf(req.Observed, host, mc.Secrets, cluster.AdminSecret(host.Name))
	if trouble != nil {
		return location{}, trouble
	}
	server, trouble := clusterServer(host, service, admin)
	if trouble != nil {
		return location{}, trouble
	}
	installation, trouble := defaultInstallation(req.Observed, "")
	return location{server: server, installation: installation}, trouble
}

// followsASource is true until a promotion has ended. Before that, the hooks' role has the source's password.
func followsASource(host *v1alpha1.Cluster) bool {
	site := host.Status.Replica
	return host.Spec.IsReplicaCluster() || (site != nil && site.Role != v1alpha1.SitePrimary)
}

// childOf returns a related object only if the Cluster controls it.
func childOf[T mc.Object](observed *mc.Observed, host *v1alpha1.Cluster, kind mc.Type[T], name string) (T, *Trouble) {
	var none T
	if !kind.Known(observed) {
		return none, unknownKind(kind.Resource)
	}
	for _, object := range kind.AllRelated(observed, host.Namespace, nil) {
		if object.GetName() != name {
			continue
		}
		if metav1.IsControlledBy(object, host) {
			return object, nil
		}
		// This passes by itself while a new Cluster adopts what an earlier one retained.
		return none, holding(ReasonNotControlled,
			"The %s %s is not used, because the Cluster %s does not control it. "+
				"The Cluster's conditions say what to do.", kind.Kind, name, host.Name)
	}
	return none, waitForCluster(host, "the "+kind.Kind+" "+name)
}

// clusterServer dials the Service's IP, and expects a certificate for the Service's name.
func clusterServer(host *v1alpha1.Cluster, service *corev1.Service, admin *corev1.Secret) (sqladmin.Server, *Trouble) {
	ip, trouble := clusterIP(host, service)
	if trouble != nil {
		return sqladmin.Server{}, trouble
	}
	for _, key := range []string{corev1.BasicAuthUsernameKey, corev1.BasicAuthPasswordKey, caKey} {
		if len(admin.Data[key]) == 0 {
			return sqladmin.Server{}, waitForCluster(host, fmt.Sprintf("the key %s of the Secret %s", key, admin.Name))
		}
	}
	name := service.Name + "." + service.Namespace + ".svc"
	address := netip.AddrPortFrom(ip, contract.PostgresPort)
	user := string(admin.Data[corev1.BasicAuthUsernameKey])
	password := string(admin.Data[corev1.BasicAuthPasswordKey])
	server, err := sqladmin.PinnedPostgres(name, address, user, password, admin.Data[caKey])
	if err != nil {
		return sqladmin.Server{}, holding(ReasonAdminSecretInvalid,
			"The key %s of the Secret %s %v. The Cluster %s writes that key; see its conditions.",
			caKey, admin.Name, err, host.Name)
	}
	// The Cluster says so of a user's certificate that names only other hosts.
	if string(admin.Data["sslmode"]) == "verify-ca" {
		return server.WithAnyHostName(), nil
	}
	return server, nil
}

func clusterIP(host *v1alpha1.Cluster, service *corev1.Service) (netip.Addr, *Trouble) {
	refuse := func(why string) (netip.Addr, *Trouble) {
		return netip.Addr{}, stalling(ReasonServiceRefused,
			"The Service %s %s, and only the IP of a Service of the type ClusterIP is dialled. "+
				"Delete the Service, and the Cluster %s makes it anew.", service.Name, why, host.Name)
	}
	spec := &service.Spec
	switch {
	case spec.Type != "" && spec.Type != corev1.ServiceTypeClusterIP:
		return refuse("has the type " + string(spec.Type))
	case spec.ClusterIP == "":
		return netip.Addr{}, waitForCluster(host, "a cluster IP on the Service "+service.Name)
	case spec.ClusterIP == corev1.ClusterIPNone:
		return refuse("is headless")
	}
	ip, err := netip.ParseAddr(spec.ClusterIP)
	if err != nil || ip.Zone() != "" || !ip.IsGlobalUnicast() {
		return refuse("has no usable cluster IP")
	}
	return ip, nil
}

// reservedByCluster reports whether the Cluster itself uses the name for a database or a role. The
// ownership mark would not protect those, because adoption overrides it.
func reservedByCluster(host *v1alpha1.Cluster, name string) bool {
	// A related object comes without defaults.
	host.Default()
	application, _ := host.Spec.Bootstrap.Application()
	reserved := []string{
		contract.AdminRole, contract.ReplicationRole, contract.MetricsRole, contract.PoolerRole,
		application.Database, application.Owner,
	}
	return slices.Contains(reserved, name)
}

func waitForCluster(host *v1alpha1.Cluster, what string) *Trouble {
	return holding(ReasonWaitingForCluster,
		"Waiting for %s, which the Cluster %s provides. If this lasts, see its conditions.", what, host.Name)
}

func unknownKind(kind mc.Resource) *Trouble {
	return holding(mc.ReasonRelatedUnknown,
		"The request's related objects lack the kind %s, so the state of the Cluster is unknown. "+
			"Restart Metacontroller if this lasts.", kind.Kind)
}
