//go:build e2e

package pods

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/statehook/statehook/api/v1alpha1"
	"github.com/statehook/statehook/e2e/kube"
	"github.com/statehook/statehook/sync/logical"
)

func TestFullPublicationsAndSubscriptions(t *testing.T) {
	c := newNamespace(t, "subscriptions")
	publications, subscriptions := logical.Publications.Resource, logical.Subscriptions.Resource
	c.Apply(t, c.Example(t, "logical-replication.yaml",
		"imageName: postgres:17", "imageName: "+image("statehook-postgres:17")+"\n  instances: 2\n  stopDelay: 60"))
	c.AwaitReady(t, publications, "orders")
	c.AwaitReady(t, subscriptions, "orders")
	c.AwaitReady(t, clusters, "source")
	c.AwaitReady(t, clusters, "sink")

	rows := 0
	writeAndCompare := func(source, sink string) {
		rows++
		mustSQL(t, c, source, "app", fmt.Sprintf("INSERT INTO orders VALUES (%d)", rows))
		awaitAnswer(t, c, sink, "app", "SELECT count(*) FROM orders", fmt.Sprint(rows))
	}
	switchOver := func(cluster, successor string) {
		c.Kubectl(t, "annotate", "--overwrite", "pgc/"+cluster, v1alpha1.SwitchoverAnnotation+"="+successor)
		awaitAnswer(t, c, successor, "app", "SELECT pg_is_in_recovery()", "f")
		c.AwaitReady(t, clusters, cluster)
	}
	hibernateSource := func(value string) {
		c.Kubectl(t, "annotate", "--overwrite", "pgc/source", v1alpha1.HibernationAnnotation+"="+value)
	}
	writeAndCompare("source-1", "sink-1")

	testSubscriptionByCertificate(t, c)

	t.Log("The publisher switches over, and its password changes")
	switchOver("source", "source-2")
	writeAndCompare("source-2", "sink-1")
	c.Kubectl(t, "patch", "secret", "reader", "-p", `{"stringData": {"password": "the:second\\one\r\n"}}`)

	t.Log("The subscriber switches over while the publisher is away, and its drop waits")
	hibernateSource("on")
	c.AwaitReason(t, publications, "orders", "ClusterHibernated")
	c.AwaitReason(t, subscriptions, "orders", "PublisherUnavailable")
	switchOver("sink", "sink-2")
	c.AwaitReason(t, subscriptions, "orders", "PublisherUnavailable")
	c.Kubectl(t, "delete", "subscriptions.statehook.dev", "orders", "--wait=false")
	kube.Eventually(t, func() error {
		message := c.AwaitReason(t, subscriptions, "orders", "PublisherUnavailable")
		if !strings.Contains(message, "would be left") {
			return fmt.Errorf("the Subscription says %q", message)
		}
		return nil
	})
	c.Kubectl(t, "patch", "subscriptions.statehook.dev", "orders", "--type=merge",
		"-p", `{"spec": {"subscriptionReclaimPolicy": "retain"}}`)
	c.AwaitGone(t, subscriptions, "orders")
	hibernateSource("off")
	c.AwaitReady(t, publications, "orders")
	c.AwaitReady(t, clusters, "source")
	source := primaryOf(t, c, "source")
	writeAndCompare(source, "sink-2")

	t.Log("A new Subscription finds it again, and drops it under delete")
	c.Apply(t, `{apiVersion: statehook.dev/v1alpha1, kind: Subscription, metadata: {name: orders},
  spec: {cluster: {name: sink}, dbname: app, name: orders, externalClusterName: source, publicationName: orders,
    subscriptionReclaimPolicy: delete}}`)
	c.AwaitReady(t, subscriptions, "orders")
	assert.NotContains(t, mustSQL(t, c, "sink-2", "app", "SELECT subconninfo FROM pg_subscription"), "second")
	c.Kubectl(t, "patch", "publications.statehook.dev", "orders", "--type=merge",
		"-p", `{"spec": {"publicationReclaimPolicy": "delete"}}`)
	c.Kubectl(t, "delete", "subscriptions.statehook.dev/orders", "publications.statehook.dev/orders",
		"--cascade=foreground", "--timeout", kube.Patience.String())
	assert.Equal(t, "0", mustSQL(t, c, "sink-2", "app", "SELECT count(*) FROM pg_subscription"))
	assert.Equal(t, "0", mustSQL(t, c, source, "app", "SELECT (SELECT count(*) FROM pg_publication) + "+
		"(SELECT count(*) FROM pg_replication_slots WHERE slot_type = 'logical')"))
}

func testSubscriptionByCertificate(t *testing.T, c *kube.Client) {
	c.Kubectl(t, "patch", "pgc/sink", "--type=json",
		"-p", `[{"op": "add", "path": "/spec/externalClusters/-", "value": {
  "name": "certified", "connectionParameters": {"host": "source-rw", "user": "streaming_replica", "sslmode": "require"},
  "sslCert": {"name": "source-replication", "key": "tls.crt"},
  "sslKey": {"name": "source-replication", "key": "tls.key"}}}]`)
	c.Apply(t, `{apiVersion: statehook.dev/v1alpha1, kind: Publication, metadata: {name: certified},
  spec: {cluster: {name: source}, dbname: postgres, name: certified, target: {allTables: true}}}
---
{apiVersion: statehook.dev/v1alpha1, kind: Subscription, metadata: {name: certified},
  spec: {cluster: {name: sink}, dbname: postgres, name: certified, externalClusterName: certified,
    publicationName: certified, subscriptionReclaimPolicy: delete}}`)
	c.AwaitReady(t, logical.Subscriptions.Resource, "certified")
	c.Kubectl(t, "delete", "subscriptions.statehook.dev/certified", "publications.statehook.dev/certified",
		"--timeout", kube.Patience.String())
	assert.Equal(t, "certified", mustSQL(t, c, "source-1", "postgres", "SELECT pubname FROM pg_publication"))
}
