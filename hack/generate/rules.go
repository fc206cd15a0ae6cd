package main

import (
	"iter"
	"maps"
	"slices"

	rbacv1 "k8s.io/api/rbac/v1"

	mc "github.com/statehook/statehook/metacontroller"
	"github.com/statehook/statehook/sync/cluster"
)

// commonRules returns what Metacontroller needs whatever it runs.
func commonRules() []rbacv1.PolicyRule {
	role := permissions{}
	// It watches its own kinds, even unused ones, and looks up each parent's CRD.
	for _, resource := range []string{"compositecontrollers", "controllerrevisions", "decoratorcontrollers"} {
		role.allow("metacontroller.k8s.io", resource, "list", "watch")
	}
	role.allow("apiextensions.k8s.io", "customresourcedefinitions", "list", "watch")
	role.allow("", "events", "create", "patch")
	// It reads the token and the CA through a cache of all Secrets.
	role.allow("", mc.Secrets.Plural, "list", "watch")
	return role.rules()
}

// systemRules returns what it needs to run these kinds with dynamic apply, while every optional kind is off.
func systemRules(definitions []mc.Definition) []rbacv1.PolicyRule {
	role := permissions{}
	for _, definition := range definitions {
		parent := definition.Parent
		role.allow(parent.Group(), parent.Plural, "get", "list", "watch", "update")
		role.allow(parent.Group(), parent.Plural+"/status", "update")
		// Some clusters demand this of whoever sets blockOwnerDeletion on a child.
		role.allow(parent.Group(), parent.Plural+"/finalizers", "update")
		for resource, verbs := range needs(definition) {
			if !resource.Optional() {
				role.allow(resource.Group(), resource.Plural, verbs...)
			}
		}
		if parent.Kind == cluster.Type.Kind {
			role.allowWhatManagersGet()
		}
	}
	return role.rules()
}

// allowWhatManagersGet is there because Metacontroller has neither escalate nor bind, and can grant only what it holds.
func (p permissions) allowWhatManagersGet() {
	for _, rule := range cluster.ManagerRules("", nil) {
		for _, group := range rule.APIGroups {
			for _, resource := range rule.Resources {
				p.allow(group, resource, rule.Verbs...)
			}
		}
	}
	for _, child := range cluster.Children {
		if !child.Optional() {
			p.allow(child.Group(), child.Plural, cluster.AdoptionVerb(child))
		}
	}
}

// optionalRules returns what each key of the value optionalKinds adds.
func optionalRules(definitions []mc.Definition) map[string][]rbacv1.PolicyRule {
	roles, rules := map[string]permissions{}, map[string][]rbacv1.PolicyRule{}
	for _, definition := range definitions {
		for resource, verbs := range needs(definition) {
			if !resource.Optional() {
				continue
			}
			if roles[resource.Switch] == nil {
				roles[resource.Switch] = permissions{}
			}
			roles[resource.Switch].allow(resource.Group(), resource.Plural, verbs...)
			rules[resource.Switch] = roles[resource.Switch].rules()
		}
	}
	return rules
}

// needs yields the verbs for a kind's children and related objects.
func needs(definition mc.Definition) iter.Seq2[mc.Resource, []string] {
	return func(yield func(mc.Resource, []string) bool) {
		for _, child := range definition.Children {
			// Adoption is a get and an update, also of a child that is otherwise never updated.
			if !yield(child, []string{"get", "create", "update", "delete"}) {
				return
			}
		}
		for _, read := range definition.Reads() {
			if !yield(read, []string{"list", "watch"}) {
				return
			}
		}
	}
}

// permissions holds verbs by API group and resource.
type permissions map[string]map[string][]string

func (p permissions) allow(group, resource string, verbs ...string) {
	if p[group] == nil {
		p[group] = map[string][]string{}
	}
	p[group][resource] = append(p[group][resource], verbs...)
}

// rules returns one rule for each group and set of verbs, in a fixed order.
func (p permissions) rules() []rbacv1.PolicyRule {
	var rules []rbacv1.PolicyRule
	for _, group := range slices.Sorted(maps.Keys(p)) {
		for _, resource := range slices.Sorted(maps.Keys(p[group])) {
			verbs := slices.Compact(slices.Sorted(slices.Values(p[group][resource])))
			i := slices.IndexFunc(rules, func(rule rbacv1.PolicyRule) bool {
				return rule.APIGroups[0] == group && slices.Equal(rule.Verbs, verbs)
			})
			if i < 0 {
				i, rules = len(rules), append(rules, rbacv1.PolicyRule{APIGroups: []string{group}, Verbs: verbs})
			}
			rules[i].Resources = append(rules[i].Resources, resource)
		}
	}
	return rules
}
