package convert

import (
	"cmp"
	"slices"

	"github.com/statehook/statehook/api/v1alpha1"
	"github.com/statehook/statehook/internal/service/yamledit"
)

// sourceEntry describes the old cluster for externalClusters. It logs in as the old cluster's own replicas do, so
// nothing has to be made there. The archive is only read, for WAL that the old primary no longer has.
func (m *move) sourceEntry() *yamledit.Node {
	o := m.source
	login := cmp.Or(o.spec("certificates.replicationTLSSecret").Text(), m.from+"-replication")
	authority := cmp.Or(o.spec("certificates.serverCASecret").Text(), m.from+"-ca")
	mode := "verify-full"
	if !o.spec("certificates.serverTLSSecret").IsNull() {
		// A certificate of the user's need not name the Service.
		mode = "verify-ca"
	}

	entry := yamledit.Plain("null")
	set := func(value string, keys ...string) { entry.Set(yamledit.Text(value), keys...) }
	set(m.from, "name")
	set(m.from+"-rw", "connectionParameters", "host")
	set("streaming_replica", "connectionParameters", "user")
	set("postgres", "connectionParameters", "dbname")
	set(mode, "connectionParameters", "sslmode")
	set(login, "sslCert", "name")
	set("tls.crt", "sslCert", "key")
	set(login, "sslKey", "name")
	set("tls.key", "sslKey", "key")
	set(authority, "sslRootCert", "name")
	set("ca.crt", "sslRootCert", "key")

	switch own := ownArchive(o); {
	case own == nil:
	case own.settings.Key() == "barmanObjectStore":
		entry.Set(own.settings.Copy(), "barmanObjectStore")
		set(own.folder, "barmanObjectStore", "serverName")
	default:
		set(v1alpha1.BarmanCloudPlugin, "plugin", "name")
		set(own.store, "plugin", "parameters", "barmanObjectName")
		set(own.folder, "plugin", "parameters", "serverName")
	}
	return entry
}

// changeArchiveFolder keeps the new Cluster out of each folder that the old manifest knows.
func (m *move) changeArchiveFolder() {
	o := m.source
	own := ownArchive(o)
	if own == nil {
		return
	}
	taken := []string{own.folder}
	for _, external := range o.spec("externalClusters").Items() {
		if other := archiveOfExternal(o, external); other != nil {
			taken = append(taken, other.folder)
		}
	}
	folder := m.to
	for slices.Contains(taken, folder) {
		folder += "-statehook"
	}
	own.settings.Set(yamledit.Text(folder), "serverName")
	o.note(own.settings, "serverName is now %q; the old cluster's folder %q is only read", folder, own.folder)
}

// dropUnusedSources keeps the servers, because a Subscription may name them.
func dropUnusedSources(o *object) {
	for _, external := range o.spec("externalClusters").Items() {
		if external.Get("connectionParameters").IsEmpty() {
			o.drop(external, "the new Cluster takes no data from that archive")
		}
	}
}

// follow has the Cluster copy the entry, and then replay its WAL.
func (m *move) follow(entry *yamledit.Node) {
	o := m.source
	name := entry.Get("name")
	hasName := func(external *yamledit.Node) bool { return external.Get("name").Text() == name.Text() }
	for slices.ContainsFunc(o.spec("externalClusters").Items(), hasName) {
		name.Replace(yamledit.Text(name.Text() + "-source"))
	}
	o.root.Append(entry, specKeys("externalClusters")...)

	clone := yamledit.Plain("null")
	clone.Set(yamledit.Text(name.Text()), "source")
	m.keepApplication(clone)
	for _, method := range o.spec("bootstrap").Members() {
		o.note(method, "dropped: the data is a copy of the old cluster's")
		method.Remove()
	}
	o.set("bootstrap.pg_basebackup", clone)

	if replica := o.spec("replica"); !replica.IsEmpty() {
		o.warn(replica, "replaced: after the cut-over, point the other sites at the new Cluster")
	}
	replica := yamledit.Plain("null")
	replica.Set(yamledit.Bool(true), "enabled")
	replica.Set(yamledit.Text(name.Text()), "source")
	o.set("replica", replica)
}

func oldBootstrap(o *object) *yamledit.Node {
	return cmp.Or(o.spec("bootstrap.recovery"), o.spec("bootstrap.pg_basebackup"), o.spec("bootstrap.initdb"))
}

// keepApplication carries the database, its owner and the owner's password over from the old bootstrap.
func (m *move) keepApplication(clone *yamledit.Node) {
	o := m.source
	old := oldBootstrap(o)
	for _, key := range []string{"database", "owner"} {
		if value := old.Get(key); value.Text() != "" {
			clone.Set(value.Copy(), key)
		}
	}
	secret := old.Get("secret", "name").Text()
	switch {
	case secret != "":
	case old.Get("import", "type").Text() == "monolith" && old.Get("database").Text() == "":
		o.warn(old, "names no database, so the cut-over adds app, and gives its owner a new password; "+
			"to avoid that, write database, owner and secret into bootstrap.pg_basebackup")
		return
	default:
		secret = m.copyOfLogin(o, old, "app")
	}
	clone.Set(yamledit.Text(secret), "secret", "name")
}
