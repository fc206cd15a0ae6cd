package cinder

import (
	"encoding/json"

	corev1 "k8s.io/api/core/v1"

	cinderv1 "github.com/statehook/statehook/api/cinder/v1alpha1"
	mc "github.com/statehook/statehook/metacontroller"
)

const recordKey = "store.json"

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
