package v1alpha1

import (
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/utils/ptr"

	"github.com/statehook/statehook/api/internal/valid"
)

// The keys of [Plugin.Parameters].
const (
	objectNameParameter = "barmanObjectName"
	serverNameParameter = "serverName"
)

// Plugin names an archive the way that CloudNativePG's Barman Cloud plugin does. No plugin has to be installed.
type Plugin struct {
	// Name must be barman-cloud.cloudnative-pg.io.
	Name string `json:"name"`
	// Enabled is true by default. With false, the entry has no effect.
	// +optional
	Enabled *bool `json:"enabled,omitempty"`
	// IsWALArchiver may have either value. As in CloudNativePG, an enabled entry of spec.plugins always receives the
	// WAL, and an entry of spec.externalClusters never does.
	// +optional
	IsWALArchiver *bool `json:"isWALArchiver,omitempty"`
	// Parameters has two keys. barmanObjectName names an ObjectStore in the Cluster's namespace. serverName is the
	// folder in that store, and its default is this Cluster's name, also in spec.externalClusters.
	// +optional
	Parameters map[string]string `json:"parameters,omitempty"`
}

// IsEnabled is false for a nil plugin.
func (p *Plugin) IsEnabled() bool { return p != nil && ptr.Deref(p.Enabled, true) }

// ObjectStoreName is the parameter barmanObjectName.
func (p *Plugin) ObjectStoreName() string { return p.Parameters[objectNameParameter] }

// ServerName is the parameter serverName, or "".
func (p *Plugin) ServerName() string { return p.Parameters[serverNameParameter] }

// ArchivePlugin returns the entry of spec.plugins that names the Cluster's own archive, or nil.
func (s *ClusterSpec) ArchivePlugin() *Plugin {
	for i := range s.PluginConfigurations {
		if plugin := &s.PluginConfigurations[i]; plugin.IsEnabled() {
			return plugin
		}
	}
	return nil
}

// RecoveryPlugin returns the plugin of the external cluster that spec.bootstrap.recovery reads, or nil.
func (s *ClusterSpec) RecoveryPlugin() *Plugin {
	if s.Bootstrap.Recovery == nil {
		return nil
	}
	source := s.ExternalCluster(s.Bootstrap.Recovery.Source)
	if source == nil || !source.Plugin.IsEnabled() {
		return nil
	}
	return source.Plugin
}

// ReplicaPlugin returns the plugin of the external cluster that spec.replica names, or nil.
func (s *ClusterSpec) ReplicaPlugin() *Plugin {
	source := s.ReplicaSource()
	if source == nil || !source.Plugin.IsEnabled() {
		return nil
	}
	return source.Plugin
}

func (s *ClusterSpec) validatePlugins(path *field.Path) field.ErrorList {
	var errs field.ErrorList
	own := s.ArchivePlugin()
	for i := range s.PluginConfigurations {
		plugin := &s.PluginConfigurations[i]
		at := path.Child("plugins").Index(i)
		errs = append(errs, plugin.validate(at)...)
		isSecond := plugin != own && plugin.IsEnabled() && plugin.Name == own.Name
		errs = append(errs, valid.If(!isSecond, at, valid.Omitted, "a Cluster has one archive; remove this entry")...)
	}
	if own == nil || own.Name != BarmanCloudPlugin {
		return errs
	}
	return slices.Concat(errs,
		valid.If(s.Backup.BarmanObjectStore == nil, path.Child("backup", "barmanObjectStore"), valid.Omitted,
			"a Cluster has one archive; remove this field or spec.plugins"),
		// CloudNativePG ignores it beside the plugin, so obeying it could delete backups that it has kept.
		valid.If(s.Backup.RetentionPolicy == "", path.Child("backup", "retentionPolicy"), s.Backup.RetentionPolicy,
			"with spec.plugins, write it into the ObjectStore's spec.retentionPolicy"))
}

// validate accepts a plugin that is nil or not enabled, whatever it says.
func (p *Plugin) validate(path *field.Path) field.ErrorList {
	if !p.IsEnabled() {
		return nil
	}
	if p.Name != BarmanCloudPlugin {
		return valid.Invalid(path.Child("name"), p.Name,
			"statehook runs no plugins, and understands only the settings of "+BarmanCloudPlugin+"; remove this one")
	}
	path = path.Child("parameters")
	errs := slices.Concat(
		valid.Name(path.Key(objectNameParameter), p.ObjectStoreName()),
		valid.If(p.ServerName() == "" || serverNamePattern.MatchString(p.ServerName()),
			path.Key(serverNameParameter), p.ServerName(), "must be letters, digits and _.-"))
	for _, key := range slices.Sorted(maps.Keys(p.Parameters)) {
		if key != objectNameParameter && key != serverNameParameter {
			errs = append(errs, field.Forbidden(path.Key(key), "the parameters are barmanObjectName and serverName"))
		}
	}
	return errs
}
