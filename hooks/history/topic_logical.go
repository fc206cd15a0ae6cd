package history

import (
	"encoding/base64"
	"encoding/json"
	"math/rand/v2"
	"slices"

	"k8s.io/apimachinery/pkg/types"

	"github.com/statehook/statehook/api/v1alpha1"
	"github.com/statehook/statehook/internal/contract"
	mc "github.com/statehook/statehook/metacontroller"
	"github.com/statehook/statehook/sync/cluster"
)

// RuleDroppedFirst is about a DatabaseRole, a Publication or a Subscription.
const RuleDroppedFirst = "a parent with the policy delete outlasts its object"

// The kinds that send their Cluster a request. Each of their objects has its parent's name in PostgreSQL.
const (
	kindRole         = "DatabaseRole"
	kindPublication  = "Publication"
	kindSubscription = "Subscription"
)

var policyFields = map[string]string{
	kindRole:         "databaseRoleReclaimPolicy",
	kindPublication:  "publicationReclaimPolicy",
	kindSubscription: "subscriptionReclaimPolicy",
}

// logicalStarts have DatabaseRoles, Publications or Subscriptions.
var logicalStarts = []start{
	{name: "requests", manifests: clusterWithRequests, settled: true, weight: 10, pickOwn: (*picker).pickRequestAction},
	{name: "new requests", manifests: clusterWithRequests, weight: 4, pickOwn: (*picker).pickRequestAction},
}

const clusterWithRequests = `
---
apiVersion: v1
kind: Secret
metadata: {name: dante, namespace: demo}
stringData: {username: dante, password: the-poets-own-password}
---
apiVersion: statehook.dev/v1alpha1
kind: Cluster
metadata: {name: pg, namespace: demo}
spec:
  imageName: "postgres:17"
  storage: {size: 2Gi}
  externalClusters: [{name: source, connectionParameters: {host: source}, password: {name: dante, key: password}}]
---
apiVersion: statehook.dev/v1alpha1
kind: DatabaseRole
metadata: {name: dante, namespace: demo}
spec: {cluster: {name: pg}, name: dante, passwordSecret: {name: dante}, databaseRoleReclaimPolicy: delete}
---
apiVersion: statehook.dev/v1alpha1
kind: Publication
metadata: {name: orders, namespace: demo}
spec: {cluster: {name: pg}, dbname: app, name: orders, target: {objects: [{table: {name: orders}}]}}
---
apiVersion: statehook.dev/v1alpha1
kind: Subscription
metadata: {name: feed, namespace: demo}
spec:
  cluster: {name: pg}
  dbname: app
  name: feed
  externalClusterName: source
  publicationName: all
  subscriptionReclaimPolicy: delete`

var (
	roleEdits = []string{
		`{"databaseRoleReclaimPolicy":"delete"}`,
		`{"databaseRoleReclaimPolicy":"retain"}`,
		`{"comment":"a\n[injected]"}`,
	}
	publicationEdits = []string{
		`{"publicationReclaimPolicy":"delete"}`,
		`{"publicationReclaimPolicy":"retain"}`,
		`{"target":{"objects":[{"tablesInSchema":"public"}]}}`,
	}
	subscriptionEdits = []string{
		`{"subscriptionReclaimPolicy":"delete"}`,
		`{"subscriptionReclaimPolicy":"retain"}`,
		`{"publicationName":"other"}`,
	}

	invalidRoleEdits         = []string{`{"ensure":"absent"}`, `{"databaseRoleReclaimPolicy":"Delete"}`}
	invalidPublicationEdits  = []string{`{"target":{"allTables":true}}`, `{"publicationReclaimPolicy":"Delete"}`}
	invalidSubscriptionEdits = []string{`{"parameters":{"binary":"perhaps"}}`, `{"publicationName":""}`}
)

func (p *picker) pickRequestAction(random *rand.Rand) string {
	isRequester := func(k key) bool { return policyFields[k.Kind] != "" }
	parent := pick(random, filterKeys(p.requests.manifestKeys(), isRequester)...)
	if p.world.Peek(parent) == nil {
		return actionOn("apply", parent)
	}
	return pick(random,
		actionOn("edit", parent, pick(random, validEdits[parent.Kind]...)),
		actionOn("delete", parent, pick(random, "Background", "Foreground", "Orphan")),
		"lag "+pick(random, parent.Kind, mc.Secrets.Kind, mc.ConfigMaps.Kind, mc.Pods.Kind))
}

// These excuse a parent that goes without a drop. A stale cache may still show them.
var deletedRequestsCluster = userAction{what: "deleted the Cluster that the requests are for"}

func choseRetain(parent types.UID) userAction { return userAction{"gave it the policy retain", parent} }

func askedToDrop(parent types.UID) userAction {
	return userAction{"deleted it under the reclaim policy delete", parent}
}

func askedToDropRole(name string) userAction {
	return userAction{what: "deleted the DatabaseRole " + name + " under the policy delete"}
}

// orderedDrop is recorded when the managers are told to drop a parent's object.
func orderedDrop(kind, name string) userAction {
	return userAction{what: "has seen the drop of the " + kind + " " + name}
}

// checkRequestWrite sees every write, also those that remove an object.
func (c *writeChecker) checkRequestWrite(w write) {
	switch {
	case w.key == clusterKey && (w.after == nil || isDeleting(w.after)):
		c.ledger.requests.did[deletedRequestsCluster] = true
	case w.key.Kind == mc.Secrets.Kind && w.key.Name == clusterName+"-input" && w.by == byMetacontroller:
		c.checkOrders(w.after)
	case policyFields[w.key.Kind] != "" && w.after != nil:
		c.recordRequester(w.after)
	case policyFields[w.key.Kind] != "" && w.by == byMetacontroller:
		c.checkDroppedFirst(w.before)
	}
}

func (c *writeChecker) recordRequester(parent *object) {
	did, uid := c.ledger.requests.did, parent.GetUID()
	switch {
	case text(parent, "spec", policyFields[parent.GetKind()]) != v1alpha1.ReclaimDelete:
		did[choseRetain(uid)] = true
	case isDeleting(parent) && parent.GetKind() == kindRole:
		did[askedToDropRole(parent.GetName())] = true
	case isDeleting(parent):
		did[askedToDrop(uid)] = true
	}
}

// checkOrders takes the managers' Secret, which is all that makes them drop anything.
func (c *writeChecker) checkOrders(input *object) {
	did := c.ledger.requests.did
	roles, requests := ordersIn(input)
	for _, role := range roles {
		if role.Ensure != v1alpha1.EnsureAbsent {
			continue
		}
		did[orderedDrop(kindRole, role.Name)] = true
		if !did[askedToDropRole(role.Name)] {
			c.verdict.fail(RuleNothingLost, "the role %s is dropped", role.Name)
		}
	}
	for _, request := range requests {
		if !request.Drop {
			continue
		}
		did[orderedDrop(kindOf(request), request.Owner.Name)] = true
		if !did[askedToDrop(types.UID(request.Owner.UID))] {
			c.verdict.fail(RuleNothingLost, "the %s %s is dropped", kindOf(request), request.Owner.Name)
		}
	}
}

func (c *writeChecker) checkDroppedFirst(parent *object) {
	did, uid := c.ledger.requests.did, parent.GetUID()
	isExcused := did[choseRetain(uid)] || did[orphanedChildren(uid)] ||
		did[deletedRequestsCluster] || did[deletedNamespace] || c.world.Lags(cluster.Type.Resource)
	if !isExcused && !did[orderedDrop(parent.GetKind(), parent.GetName())] {
		c.verdict.fail(RuleDroppedFirst, "the %s %s goes, and nothing is dropped", parent.GetKind(), parent.GetName())
	}
}

func kindOf(request contract.LogicalRequest) string {
	if request.Publication != nil {
		return kindPublication
	}
	return kindSubscription
}

func ordersIn(input *object) (roles []v1alpha1.ManagedRole, requests []contract.LogicalRequest) {
	var logical contract.LogicalInput
	for name, into := range map[string]any{contract.RequestedRolesFile: &roles, contract.LogicalFile: &logical} {
		file, _ := base64.StdEncoding.DecodeString(text(input, "data", name))
		_ = json.Unmarshal(file, into)
	}
	return roles, logical.Requests
}

// checkRequester requires that the managers have what a Ready parent declares, and the password that it needs.
func (c readyChecker) checkRequester(parent key, wanted *object) {
	roles, requests := ordersIn(c.world.find(mc.Secrets.Resource, clusterName+"-input"))
	passwordFile := contract.SecretFile(v1alpha1.KeyRef{Name: "dante", Key: "password"})
	var isOrdered bool
	if parent.Kind == kindRole {
		passwordFile = contract.RolePasswordFile(parent.Name)
		isOrdered = slices.ContainsFunc(roles, func(role v1alpha1.ManagedRole) bool {
			return role.Name == parent.Name && role.Ensure == "" && role.Comment == text(wanted, "spec", "comment")
		})
	} else {
		isOrdered = slices.ContainsFunc(requests, func(request contract.LogicalRequest) bool {
			return request.Owner.UID == string(c.world.Peek(parent).GetUID()) && asksFor(request, wanted)
		})
	}
	if !isOrdered {
		c.verdict.fail(RuleConverges, "%s is Ready, and the managers lack its spec", parent)
	}
	hasPassword := c.secretValue(clusterName+"-input", passwordFile) == c.secretValue("dante", "password")
	if parent.Kind != kindPublication && !hasPassword {
		c.verdict.fail(RuleConverges, "%s is Ready, and the managers lack its password", parent)
	}
}

// asksFor compares the fields that the edits change.
func asksFor(request contract.LogicalRequest, wanted *object) bool {
	if request.Drop {
		return false
	}
	if request.Subscription != nil {
		return request.Subscription.PublicationName == text(wanted, "spec", "publicationName")
	}
	schema, _ := items(wanted, "spec", "target", "objects")[0]["tablesInSchema"].(string)
	return request.Publication.Target.Objects[0].TablesInSchema == schema
}
