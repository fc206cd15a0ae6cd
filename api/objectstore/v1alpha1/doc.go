// Package v1alpha1 holds the kind ObjectStore of the statehook.dev API group. It has a package of its own because the
// package of the group's other kinds has a type of that name, which is this kind's spec.configuration.
// It touches nothing.
//
// +groupName=statehook.dev
// +kubebuilder:object:generate=true
package v1alpha1
