package convert

import (
	"cmp"
	"slices"
	"strings"

	"github.com/statehook/statehook/api/v1alpha1"
	"github.com/statehook/statehook/internal/service/yamledit"
)

// makeReplica rewrites the old cluster's manifest into that of its replica.
func (m *move) makeReplica() {
	o := m.source
	if isReplicaCluster(o) {
		o.refuse(o.spec("replica"), "a replica cluster is not moved; convert it under another name, and let that "+
			"follow the same source")
		return
	}
	o.root.Set(yamledit.Text(m.to), "metadata", "name")
	o.warn(o.root, "is now the replica %s: apply it beside the old objects, and delete none of those before the "+
		"cut-over is done", m.to)
	keepImage(o)
	keepParameters(o)
	keepMD5Logins(o)
	m.redirectNames(o)
	m.renameServices()
	m.keepSuperuser()
	warnOfIdentities(o)
	o.drop(o.annotation("cnpg.io/fencedInstances"), "it is about the old cluster's instances")
	o.drop(o.annotation("cnpg.io/hibernation"), "it is about the old cluster, which must run to be copied")

	entry := m.sourceEntry()
	m.changeArchiveFolder()
	dropUnusedSources(o)
	m.follow(entry)
}

func isReplicaCluster(o *object) bool {
	replica := o.spec("replica")
	if enabled := replica.Get("enabled"); !enabled.IsNull() {
		return !enabled.IsFalse()
	}
	return !replica.IsEmpty() && replica.Get("primary").Text() != cmp.Or(replica.Get("self").Text(), o.name)
}

// keepImage makes sure of the same major version and libraries, which a physical copy needs.
func keepImage(o *object) {
	if o.spec("imageName").Text() != "" || !o.spec("imageCatalogRef").IsNull() {
		return
	}
	running := o.root.Get("status", "image").Text()
	if running == "" {
		o.refuse(o.root.Get("spec"), "has no imageName, and a replica needs its source's image; "+
			"write the running cluster's status.image, or convert what `kubectl get -o yaml` prints")
		return
	}
	o.set("imageName", yamledit.Text(running))
	o.note(o.spec("imageName"), "added: it is the image that the old cluster runs")
}

// keepParameters writes out the defaults of CloudNativePG's that queries and extensions may count on.
func keepParameters(o *object) {
	for _, name := range []string{"max_parallel_workers", "max_worker_processes"} {
		isSet := slices.ContainsFunc(o.spec("postgresql.parameters").Members(), func(parameter *yamledit.Node) bool {
			return strings.EqualFold(parameter.Key(), name)
		})
		if !isSet {
			o.addDefault("postgresql.parameters."+name, yamledit.Text("32"), "which has that default")
		}
	}
}

// keepMD5Logins lets in the roles of a PostgreSQL whose default hash is still MD5.
func keepMD5Logins(o *object) {
	const firstWithSCRAM = 14
	major, isKnown := o.spec("imageCatalogRef.major").Int()
	if !isKnown {
		major = (&v1alpha1.ClusterSpec{ImageName: o.spec("imageName").Text()}).MajorVersion()
	}
	if major == 0 || major >= firstWithSCRAM || !o.spec("postgresql.ldap").IsNull() {
		return
	}
	rule := o.root.Append(yamledit.Text("host all all all md5"), specKeys("postgresql.pg_hba")...)
	o.note(rule, "added CloudNativePG's last rule for PostgreSQL %d, whose passwords are MD5 hashes", major)
}

// renameServices covers those whose names the spec gives in full.
func (m *move) renameServices() {
	o := m.source
	for _, service := range o.spec("managed.services.additional").Items() {
		m.rename(o, service.Get("serviceTemplate", "metadata", "name"))
		dropAddresses(o, service.Get("serviceTemplate"))
	}
}

func (m *move) keepSuperuser() {
	o := m.source
	if o.spec("enableSuperuserAccess").IsNull() || o.spec("enableSuperuserAccess").IsFalse() {
		return
	}
	if o.spec("superuserSecret.name").Text() == "" {
		o.set("superuserSecret.name", yamledit.Text(m.copyOfLogin(o, o.spec("enableSuperuserAccess"), "superuser")))
	}
}

// warnOfIdentities names what others know the old cluster by.
func warnOfIdentities(o *object) {
	if annotations := o.spec("serviceAccountTemplate.metadata.annotations"); !annotations.IsEmpty() {
		o.warn(annotations, "the ServiceAccount has the new Cluster's name, so let your cloud's role trust that too")
	}
	if own := o.spec("certificates.serverTLSSecret"); own != nil {
		o.warn(own, "add the new Cluster's Services to this certificate, if clients check the host's name")
	}
	for _, rule := range o.spec("postgresql.pg_hba").Items() {
		needsCertificate := slices.Contains(strings.Fields(rule.Text()), "cert") ||
			strings.Contains(rule.Text(), "clientcert=")
		if needsCertificate && o.spec("certificates.clientCASecret").IsNull() {
			o.warn(rule, "the new Cluster has an authority of its own; to accept the old certificates, "+
				"name a copy of the Secret %s-ca in certificates.clientCASecret", o.name)
		}
	}
}
