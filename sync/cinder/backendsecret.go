package cinder

import (
	"strings"

	cinderv1 "github.com/statehook/statehook/api/cinder/v1alpha1"
	"github.com/statehook/statehook/internal/oslo"
	mc "github.com/statehook/statehook/metacontroller"
)

const (
	backendsDir = "/etc/cinder/backends.conf.d"
	volumeDir   = "/etc/cinder/volume.conf.d"
	exportsDir  = stateDir + "/mnt"

	backendConf = "backend.conf"
	volumeConf  = "volume.conf"
	sharesKey   = "shares"
)

// wantBackendSecret asks for the backend's versioned Secret, and returns its name.
func wantBackendSecret(backend *cinderv1.CinderBackend, res *mc.Response) (string, bool) {
	files, err := renderFiles(map[string]oslo.Config{
		backendConf: {backend.Name: nfsOptions(backend)},
		volumeConf:  {"DEFAULT": {"enabled_backends": backend.Name}},
	})
	if err != nil {
		res.Stall(mc.ConditionSpecValid, mc.ReasonInvalidSpec, "Correct the spec: %v.", err)
		return "", false
	}
	files[sharesKey] = backend.Spec.NFS.Share() + "\n"
	cinder := backend.Spec.CinderRef.Name
	return res.WantVersionedSecret(childMeta(cinder+"-backend-"+backend.Name, cinder, volumeComponent(backend)), files), true
}

func nfsOptions(backend *cinderv1.CinderBackend) oslo.Options {
	return oslo.Options{
		"backend_host":         backend.Spec.CinderRef.Name,
		"volume_backend_name":  backend.Name,
		"volume_driver":        "cinder.volume.drivers.nfs.NfsDriver",
		"nfs_shares_config":    backendsDir + "/" + sharesFile(backend),
		"nfs_mount_point_base": exportsDir,
		"nfs_mount_options":    backend.Spec.NFS.MountOptions,
		"nfs_sparsed_volumes":  "true",
		"nfs_qcow2_volumes":    "false",
		"nfs_snapshot_support": "false",
		// The driver then works on files as the service user, not through a root helper.
		"nas_secure_file_operations":  "true",
		"nas_secure_file_permissions": "true",
	}
}

func sharesFile(backend *cinderv1.CinderBackend) string { return backend.Name + ".shares" }

// refuseMove stops a change that would cut the backend off from its volumes. The CRD refuses it too,
// but the Secrets also remember across a deletion with --cascade=orphan or a restore.
func refuseMove(req *BackendRequest, res *mc.Response) bool {
	spec := req.Parent.Spec
	for _, secret := range mc.Secrets.Children(req.Observed) {
		if cinder := secret.Labels[instanceLabel]; cinder != spec.CinderRef.Name {
			res.Stall(mc.ConditionSpecValid, "BackendMoved", "spec.cinderRef cannot change. Set it back to %s.", cinder)
			return true
		}
		if share := strings.TrimSpace(string(secret.Data[sharesKey])); share != spec.NFS.Share() {
			res.Stall(mc.ConditionSpecValid, "BackendMoved", "spec.nfs.server and spec.nfs.path cannot change, because Cinder finds its volumes by them. "+
				"Set them back to %s, and add another CinderBackend for the new export.", share)
			return true
		}
	}
	return false
}
