package cinder

import (
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"

	mc "github.com/statehook/statehook/metacontroller"
)

// addVolumeSources gives the process the export or the key of every volume backend, whose volumes it reads.
func (s *Satellite) addVolumeSources(res *mc.Response, next *content) bool {
	if !mc.Secrets.Known(s.Observed) {
		res.Hold(ConditionProjected, "WaitingForProjection", "The request does not show the volume backends' Secrets. Restart Metacontroller if this lasts.")
		return false
	}
	versions := map[string][]*corev1.Secret{}
	for _, secret := range mc.Secrets.AllRelated(s.Observed, s.Parent.GetNamespace(), labelsWith(s.Cinder(), satelliteLabel, volumeComponent)) {
		versions[secret.Labels[componentLabel]] = append(versions[secret.Labels[componentLabel]], secret)
	}
	for _, component := range slices.Sorted(maps.Keys(versions)) {
		secret := mc.NewestVersion(versions[component])
		source, _ := readRecord(secret)
		for dir, nfs := range source.Exports {
			if first, mounted := next.Exports[dir]; !mounted {
				next.Exports[dir] = nfs
			} else if first != nfs {
				res.Warn(ConditionSources, "SharedExportMountOptionsIgnored", "Backend %s shares its export with another, whose mount options are used for backups. Give both the same nfs.mountOptions.", source.Backend)
			}
		}
		if source.RBD == nil {
			continue
		}
		file, keyring := keyringFile(source.RBD), string(secret.Data[keyringKey])
		if first, mounted := next.CephFiles[file]; !mounted {
			next.CephFiles[file], next.files[keyringKey+"."+source.Backend] = keyringKey+"."+source.Backend, keyring
		} else if next.files[first] != keyring {
			res.Warn(ConditionSources, "CephKeyringConflict", "Backend %s cannot be backed up: another key has the name %s. Give it another rbd.clusterName.", source.Backend, file)
		}
	}
	return true
}
