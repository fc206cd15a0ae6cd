// Package cinder decides the children of a Cinder and of its CinderBackends.
//
// The two kinds cannot call each other, so they talk through objects. The Cinder publishes a
// [Rollout], from which a backend takes all that it knows about how to run. In return the Cinder sees
// its backends' Deployments and Pods by their labels.
package cinder
