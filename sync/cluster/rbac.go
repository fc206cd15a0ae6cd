package cluster

import (
	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"

	mc "github.com/statehook/statehook/metacontroller"
)

// wantRBAC lets the managers take the Cluster's Lease and label its Pods, and nothing else.
func (p *planner) wantRBAC(instances ...instance) {
	name := p.cluster.Name
	var pods []string
	for _, one := range instances {
		pods = append(pods, one.name)
	}
	p.res.Want(
		&corev1.ServiceAccount{ObjectMeta: p.metadata(name)},
		&rbacv1.Role{ObjectMeta: p.metadata(name), Rules: ManagerRules(name, pods)},
		&rbacv1.RoleBinding{
			ObjectMeta: p.metadata(name),
			RoleRef:    rbacv1.RoleRef{APIGroup: rbacv1.GroupName, Kind: mc.Roles.Kind, Name: name},
			Subjects:   []rbacv1.Subject{{Kind: rbacv1.ServiceAccountKind, Namespace: p.cluster.Namespace, Name: name}},
		})
}

// ManagerRules are what the managers of the named Cluster may do. Metacontroller must hold them to grant them.
func ManagerRules(name string, pods []string) []rbacv1.PolicyRule {
	return []rbacv1.PolicyRule{
		// A name limits "create" only when the object is made with a PUT, which is how managers make it.
		{APIGroups: []string{coordinationv1.GroupName}, Resources: []string{"leases"}, ResourceNames: []string{name}, Verbs: []string{"create", "get", "update"}},
		{APIGroups: []string{corev1.GroupName}, Resources: []string{mc.Pods.Plural}, ResourceNames: pods, Verbs: []string{"get", "patch"}},
	}
}
