package convert

import (
	"github.com/statehook/statehook/api/v1alpha1"
	"github.com/statehook/statehook/internal/service/yamledit"
)

const (
	ignoredByOperator = "CloudNativePG ignores it too"
	secretIsNeeded    = ignoredByOperator + ", and needs the Secret"
)

// translateSyncReplicas writes postgresql.synchronous. Under the old fields, commits never waited for a replica that
// was not there, so the durability is preferred.
func translateSyncReplicas(o *object) {
	least, most := o.spec("minSyncReplicas"), o.spec("maxSyncReplicas")
	leastNumber, leastIsNumber := least.Int()
	number, mostIsNumber := most.Int()
	refuseBoth := func(cause string) {
		for _, field := range []*yamledit.Node{least, most} {
			if field != nil {
				o.refuse(field, "cannot become postgresql.synchronous, because %s", cause)
				field.Remove()
			}
		}
	}
	switch {
	case hasVariable(least), hasVariable(most):
		refuseBoth("a variable may be 0, which that writes by being absent; fill it in first")
	case !leastIsNumber && !least.IsNull(), !mostIsNumber && !most.IsNull():
		refuseBoth("that needs plain numbers, with no quotes")
	case leastNumber < 0 || leastNumber > number:
		refuseBoth("minSyncReplicas must be from 0 to maxSyncReplicas")
	case number == 0:
		const reason = "0 asks for no synchronous replica"
		o.drop(least, reason)
		o.drop(most, reason)
	case !o.spec("postgresql.synchronous").IsNull():
		refuseBoth("that is set too")
	default:
		o.set("postgresql.synchronous.method", yamledit.Text(v1alpha1.SynchronousAny))
		o.set("postgresql.synchronous.number", yamledit.Int(number))
		o.set("postgresql.synchronous.dataDurability", yamledit.Text(v1alpha1.DurabilityPreferred))
		o.note(most, "became postgresql.synchronous, with number: %d and dataDurability: preferred: "+
			"as before, commits wait for fewer replicas while fewer are there", number)
		most.Remove()
		o.drop(least, "CloudNativePG went below it too; to have commits wait, write dataDurability: required")
	}
}

func translateCatalogGroup(o *object) { changeCatalogGroup(o, o.spec("imageCatalogRef.apiGroup")) }

func changeCatalogGroup(o *object, group *yamledit.Node) {
	if o.isForeign && group.Text() == operatorGroup {
		group.Replace(yamledit.Text(v1alpha1.SchemeGroupVersion.Group))
		o.note(group, "changed to %s: the %s reads statehook's catalog, so convert that too", group.Text(), o.kind)
	}
}

func dropIgnoredClusterFields(o *object) {
	o.drop(o.spec("serviceAccountTemplate.metadata.name"),
		ignoredByOperator+", and names the account after the Cluster")

	extraVolumes := []*yamledit.Node{o.spec("walStorage")}
	for _, tablespace := range o.spec("tablespaces").Items() {
		extraVolumes = append(extraVolumes, tablespace.Get("storage"))
	}
	for _, volume := range extraVolumes {
		if resize := volume.Get("resizeInUseVolumes"); resize.IsFalse() {
			o.drop(resize, ignoredByOperator+": the value in spec.storage governs all volumes")
		}
	}

	for _, probe := range o.spec("probes").Members() {
		if probe.Get("type").Text() != "streaming" {
			o.drop(probe.Get("maximumLag"), ignoredByOperator+", without type: streaming")
		}
	}
	dropIsolationTimeouts(o)
}

func dropSettingsWithoutEffect(o *object) {
	o.drop(o.spec("postgresql.promotionTimeout"), "a promotion takes as long as its replay needs")
	o.drop(o.spec("primaryLease.releasedLeaseDurationSeconds"), "a Lease that was given up is taken at once")
	o.drop(o.spec("postgresql.ldap.bindSearchAuth.bindPassword.optional"), secretIsNeeded)
	constraint := o.spec("postgresql.syncReplicaElectionConstraint")
	if constraint.Get("enabled").IsTrue() && o.spec("postgresql.synchronous").IsNull() {
		o.drop(constraint, "no replica is synchronous")
	}
}

func dropIsolationTimeouts(o *object) {
	const defaultMilliseconds = 1000
	for _, key := range []string{"requestTimeout", "connectionTimeout"} {
		timeout := o.spec("probes.liveness.isolationCheck." + key)
		if milliseconds, _ := timeout.Int(); milliseconds != defaultMilliseconds {
			o.drop(timeout, "no probe looks for isolation; primaryLease says how soon an isolated primary stops")
		}
	}
}

// dropDefaultQueries takes out the reference that CloudNativePG adds to every Cluster.
func dropDefaultQueries(o *object) {
	if o.spec("monitoring.disableDefaultQueries").IsTrue() {
		return
	}
	for _, list := range []string{"monitoring.customQueriesConfigMap", "monitoring.customQueriesSecret"} {
		for _, reference := range o.spec(list).Items() {
			if reference.Get("name").Text() == "cnpg-default-monitoring" {
				o.drop(reference, "CloudNativePG makes that object, and statehook has the default queries built in")
			}
		}
	}
}

func translateExternalClusters(o *object) {
	for _, external := range o.spec("externalClusters").Items() {
		for _, key := range []string{"password", "sslCert", "sslKey", "sslRootCert"} {
			o.drop(external.Get(key, "optional"), secretIsNeeded)
		}
		o.quoteValues(external.Get("connectionParameters"))
		translateStore(o, external.Get("barmanObjectStore"))
	}
}

// tellClusterDefaults speaks of the defaults that differ. It changes nothing, because ours are the safe ones.
func tellClusterDefaults(o *object) {
	if !o.isForeign {
		return
	}
	spec := o.root.Get("spec")
	if o.spec("imageName").IsNull() && o.spec("imageCatalogRef").IsNull() {
		o.warn(spec, "has no imageName, and statehook's default may be another major version; "+
			"to move data, write the old Cluster's status.image")
	}
	if o.spec("deletionPolicy").IsNull() {
		o.note(spec, "deleting the Cluster now keeps its volumes, unless you write deletionPolicy: Delete")
	}
}
