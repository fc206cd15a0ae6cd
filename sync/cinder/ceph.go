package cinder

import (
	"encoding/base64"
	"fmt"
	"strings"

	cinderv1 "github.com/statehook/statehook/api/cinder/v1alpha1"
	mc "github.com/statehook/statehook/metacontroller"
)

const (
	cephDir = "/etc/ceph"

	cephConfKey = "ceph.conf"
	keyringKey  = "keyring"
)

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
