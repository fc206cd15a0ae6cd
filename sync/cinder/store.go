package cinder

import (
	"crypto/md5"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	cinderv1 "github.com/statehook/statehook/api/cinder/v1alpha1"
	"github.com/statehook/statehook/internal/podspec"
	mc "github.com/statehook/statehook/metacontroller"
)

const (
	cephDir = "/etc/ceph"

	recordKey   = "store.json"
	cephConfKey = "ceph.conf"
	keyringKey  = "keyring"
)

// record is the part of a satellite's Secret that the hooks read back. It is a stored format.
type record struct {
	Cinder  string `json:"cinder"`
	Backend string `json:"backend"`
	// Location is the [cinderv1.Store.Location].
	Location string        `json:"location"`
	RBD      *cinderv1.RBD `json:"rbd,omitempty"`
	// Exports are by mount point, and CephFiles has the Secret's key for each file in /etc/ceph.
	Exports   map[string]cinderv1.NFS `json:"exports,omitempty"`
	CephFiles map[string]string       `json:"cephFiles,omitempty"`
}

// content is a satellite's Secret in the making.
type content struct {
	record
	files map[string]string
}

func readRecord(secret *corev1.Secret) (r record, ok bool) {
	ok = secret != nil && json.Unmarshal(secret.Data[recordKey], &r) == nil
	return r, ok
}

// wantSecret returns the Secret that the spec asks for, or else the last one that could be made. The name is empty if there is neither.
func (s *Satellite) wantSecret(res *mc.Response) (name string, _ record) {
	newest := mc.NewestVersion(mc.Secrets.Children(s.Observed))
	last, hasLast := readRecord(newest)
	if hasLast {
		name = newest.Name
	} else {
		last = record{Cinder: s.Cinder(), Location: s.reportedLocation}
	}
	if s.render == nil || last.Location != "" && s.refuseMove(res, last) {
		return name, last
	}
	next := &content{files: map[string]string{}, record: record{
		Cinder: s.Cinder(), Backend: s.Parent.GetName(), Location: s.Store.Location(), RBD: s.Store.RBD, Exports: map[string]cinderv1.NFS{}, CephFiles: map[string]string{},
	}}
	if !s.addCephFiles(res, next) || !s.render(res, next) {
		return name, last
	}
	next.files[recordKey] = encode(next.record)
	metadata := childMeta(s.secretBase, s.Cinder(), s.component)
	metadata.Labels[satelliteLabel] = s.process
	return res.WantVersionedSecret(metadata, next.files), next.record
}

// refuseMove stops a change that would cut the backend off from its data.
func (s *Satellite) refuseMove(res *mc.Response, last record) bool {
	switch location := s.Store.Location(); {
	case last.Cinder != s.Cinder():
		res.Stall(mc.ConditionSpecValid, "BackendMoved", "spec.cinderRef cannot change. Set it back to %s.", last.Cinder)
	case last.Location != location && s.Parent.GetAnnotations()[cinderv1.AllowMoveAnnotation] != location:
		res.Stall(mc.ConditionSpecValid, "BackendMoved", "Cinder has its data in %s, and is not pointed elsewhere. Set the spec back. "+
			"Or, if there is none or you have moved it, give this object the annotation %s=%s", last.Location, cinderv1.AllowMoveAnnotation, location)
	default:
		return false
	}
	return true
}

func cephConfPath(rbd *cinderv1.RBD) string { return cephDir + "/" + rbd.ClusterName + ".conf" }

// keyringFile is where os-brick looks for a user's key.
func keyringFile(rbd *cinderv1.RBD) string {
	return rbd.ClusterName + ".client." + rbd.User + ".keyring"
}

func (s *Satellite) addCephFiles(res *mc.Response, next *content) bool {
	rbd := s.Store.RBD
	if rbd == nil {
		res.Pass(ConditionCredentials, "CredentialsNotRequired", "NFS needs no key.")
		return true
	}
	secrets := secretReader{Observed: s.Observed, res: res, namespace: s.Parent.GetNamespace(), condition: ConditionCredentials, reason: "WaitingForCredentials"}
	key := secrets.word(rbd.KeySecretRef.Name, "userKey")
	if secrets.failed {
		return false
	}
	// The decoder skips line breaks, which would start another line of the keyring.
	if _, err := base64.StdEncoding.DecodeString(key); err != nil || key == "" || strings.ContainsAny(key, "\r\n") {
		res.Hold(ConditionCredentials, "WaitingForCredentials", "The key userKey of Secret %s must hold only what `ceph auth get-key` prints.", rbd.KeySecretRef.Name)
		return false
	}
	res.Pass(ConditionCredentials, "CredentialsAvailable", "The key is in place.")
	next.files[keyringKey] = fmt.Sprintf("[client.%s]\n\tkey = %s\n", rbd.User, key)
	next.files[cephConfKey] = fmt.Sprintf("[global]\nadmin_socket = /tmp/$cluster-$name.$pid.$cctid.asok\nkeyring = %s/%s\nlog_file = /dev/null\nmon_host = %s\n",
		cephDir, keyringFile(rbd), strings.Join(rbd.Monitors, ","))
	next.CephFiles[rbd.ClusterName+".conf"], next.CephFiles[keyringFile(rbd)] = cephConfKey, keyringKey
	return true
}

// mountPoint is where a driver looks for an export. Finding it mounted, it needs no privilege.
func mountPoint(base string, nfs *cinderv1.NFS) string {
	return fmt.Sprintf("%s/%x", base, md5.Sum([]byte(nfs.Share())))
}

// mountStores uses inline volumes, so that a backend binds no PersistentVolume and leaves none behind.
func (p *pod) mountStores(secret string, record record) {
	for _, dir := range slices.Sorted(maps.Keys(record.Exports)) {
		nfs := record.Exports[dir]
		p.mount(dir, corev1.Volume{Name: "export-" + hashOf(dir), VolumeSource: corev1.VolumeSource{CSI: &corev1.CSIVolumeSource{
			Driver:           "nfs.csi.k8s.io",
			VolumeAttributes: map[string]string{"server": nfs.Server, "share": nfs.Path, "mountOptions": nfs.MountOptions},
		}}})
	}
	var items []corev1.KeyToPath
	for _, file := range slices.Sorted(maps.Keys(record.CephFiles)) {
		items = append(items, corev1.KeyToPath{Key: record.CephFiles[file], Path: file})
	}
	if len(items) > 0 {
		p.mountConfig(cephDir, podspec.SecretVolume("ceph", secret, items...))
	}
}
