package cinder

import (
	corev1 "k8s.io/api/core/v1"

	mc "github.com/statehook/statehook/metacontroller"
)

// holderKey in the claim has the name of the CinderBackupBackend.
const holderKey = "backend"

// Claim asks for the ConfigMap that makes this the Cinder's one backup backend, and reports whether it has
// it. The API server gives the name to only one, who keeps it until its registry row is gone.
func (s *Satellite) Claim(res *mc.Response) bool {
	name := s.deploymentName()
	res.Want(&corev1.ConfigMap{ObjectMeta: childMeta(name, s.Cinder(), backupComponent), Data: map[string]string{holderKey: s.Parent.GetName()}})
	if mc.ConfigMaps.Child(s.Observed, name) == nil {
		res.Wait(ConditionProjected, "WaitingForProjection", "Waiting for ConfigMap %s, which makes this the Cinder's one backup backend.", name)
		return false
	}
	return true
}

// Rival names another backup backend that has the claim, if there is one.
func (s *Satellite) Rival() string {
	if claim := mc.ConfigMaps.Related(s.Observed, s.Parent.GetNamespace(), s.deploymentName()); claim != nil && claim.Data[holderKey] != s.Parent.GetName() {
		return claim.Data[holderKey]
	}
	return ""
}
