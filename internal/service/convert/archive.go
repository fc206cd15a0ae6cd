package convert

import (
	"cmp"
	"strings"

	"github.com/statehook/statehook/api/v1alpha1"
	"github.com/statehook/statehook/internal/service/yamledit"
)

// archive is a folder in a store, as a Cluster names it.
type archive struct {
	// settings hold serverName. They are a barmanObjectStore, or the parameters of a plugin.
	settings *yamledit.Node
	store    string
	folder   string
}

func archiveInStore(settings *yamledit.Node, defaultFolder string) *archive {
	if settings.IsNull() {
		return nil
	}
	store := strings.TrimRight(settings.Get("destinationPath").Text(), "/") + " " + settings.Get("endpointURL").Text()
	return &archive{settings, store, cmp.Or(settings.Get("serverName").Text(), defaultFolder)}
}

func archiveInPlugin(plugin *yamledit.Node, defaultFolder string) *archive {
	settings := plugin.Get("parameters")
	if plugin.Get("name").Text() != v1alpha1.BarmanCloudPlugin || plugin.Get("enabled").IsFalse() || settings == nil {
		return nil
	}
	store := settings.Get("barmanObjectName").Text()
	return &archive{settings, store, cmp.Or(settings.Get("serverName").Text(), defaultFolder)}
}

// ownArchive is where a Cluster archives, or nil.
func ownArchive(o *object) *archive {
	for _, plugin := range o.spec("plugins").Items() {
		if own := archiveInPlugin(plugin, o.name); own != nil {
			return own
		}
	}
	return archiveInStore(o.spec("backup.barmanObjectStore"), o.name)
}

// sourceArchive is where a Cluster recovers from, or nil.
func sourceArchive(o *object) *archive {
	name := o.spec("bootstrap.recovery.source").Text()
	for _, external := range o.spec("externalClusters").Items() {
		if name != "" && external.Get("name").Text() == name {
			return archiveOfExternal(o, external)
		}
	}
	return nil
}

// archiveOfExternal is that of an entry of externalClusters, or nil.
func archiveOfExternal(o *object, external *yamledit.Node) *archive {
	return cmp.Or(archiveInPlugin(external.Get("plugin"), o.name),
		archiveInStore(external.Get("barmanObjectStore"), external.Get("name").Text()))
}

func translateArchive(o *object) {
	store := o.spec("backup.barmanObjectStore")
	translateStore(o, store)
	if policy := o.spec("backup.retentionPolicy"); store.IsNull() && policy != nil {
		o.warn(policy, "dropped: %s, without barmanObjectStore; an ObjectStore has a retentionPolicy of its own",
			ignoredByOperator)
		o.remove(policy)
	}

	own, source := ownArchive(o), sourceArchive(o)
	skipCheck := o.annotation("cnpg.io/skipEmptyWalArchiveCheck")
	recoversFromItself := own != nil && source != nil && own.store == source.store && own.folder == source.folder
	if skipCheck.Text() == "enabled" && recoversFromItself {
		recoverFromOwnArchive(o, own, skipCheck)
		return
	}
	o.drop(skipCheck, "it does nothing in a new folder, and statehook never writes into another server's")
	if own != nil && o.isForeign && o.conversion.move == nil {
		o.warn(own.settings, "if CloudNativePG has archived into the folder %q, write another serverName: "+
			"statehook does not go on in it", own.folder)
	}
}

// recoverFromOwnArchive translates the manifest that recovers from the folder that it archives to, so that a Cluster
// can be rebuilt from Git. statehook has a field for that, but needs a folder that CloudNativePG has not written.
func recoverFromOwnArchive(o *object, own *archive, skipCheck *yamledit.Node) {
	folder := own.folder + "-statehook"
	own.settings.Set(yamledit.Text(folder), "serverName")
	o.warn(own.settings, "serverName is now %q, because statehook does not go on in CloudNativePG's folder; "+
		"it only recovers from %q", folder, own.folder)

	recovery := o.spec("bootstrap.recovery")
	if !recovery.Get("recoveryTarget").IsEmpty() || !recovery.Get("volumeSnapshots").IsNull() {
		o.drop(skipCheck, "the Cluster now archives into a new folder")
		return
	}
	o.set("bootstrap.fromOwnArchive", yamledit.Bool(true))
	o.note(skipCheck,
		"became bootstrap.fromOwnArchive: a rebuilt Cluster recovers from its own folder, and goes on in it")
	o.remove(skipCheck)
}
