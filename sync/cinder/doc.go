// Package cinder decides the children of a Cinder and of its satellites: the CinderBackends and the
// CinderBackupBackend.
//
// The kinds cannot call each other, so they talk through objects. The Cinder publishes a [Rollout], from
// which a [Satellite] takes all that it knows about how to run. In return the Cinder sees their
// Deployments, Jobs and Pods by their labels.
package cinder
