//go:build e2e

package pods

import (
	"fmt"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/statehook/statehook/api"
	"github.com/statehook/statehook/api/v1alpha1"
	"github.com/statehook/statehook/e2e/kube"
	mc "github.com/statehook/statehook/metacontroller"
)

// operator has the kinds Cluster and Backup.
type operator struct {
	name       string
	apiVersion string
	// ownFields are added to each Cluster's spec.
	ownFields string
}

var (
	statehook     = operator{"statehook", v1alpha1.APIVersion, "deletionPolicy: Delete"}
	cloudNativePG = operator{"CloudNativePG", "postgresql.cnpg.io/v1", ""}
)

// reported is what a trial reads of either operator's Clusters and Backups.
type reported struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata"`

	Status struct {
		Phase          string             `json:"phase"`
		CurrentPrimary string             `json:"currentPrimary"`
		Conditions     []metav1.Condition `json:"conditions"`
	} `json:"status"`
}

func (o operator) kind(kind, plural string) mc.Type[*reported] {
	return mc.NewType[reported](mc.Resource{APIVersion: o.apiVersion, Kind: kind, Plural: plural})
}

func (o operator) awaitReady(t *testing.T, c *kube.Client, cluster string) *reported {
	t.Helper()
	return kube.Await(t, c, o.kind("Cluster", "clusters"), cluster, func(object *reported) bool {
		return meta.IsStatusConditionTrue(object.Status.Conditions, api.ConditionReady)
	})
}

// askForSwitchover does to the Cluster pg what the operator's kubectl plugin does.
func (o operator) askForSwitchover(t *testing.T, c *kube.Client, successor string) {
	t.Helper()
	now := time.Now().UTC().Format(metav1.RFC3339Micro)
	if o == statehook {
		c.Kubectl(t, "annotate", "--overwrite", theCluster, v1alpha1.SwitchoverAnnotation+"="+successor)
		return
	}
	c.Kubectl(t, "patch", "clusters.postgresql.cnpg.io/pg", "--subresource=status", "--type=merge", "--patch",
		fmt.Sprintf("status: {targetPrimary: %s, targetPrimaryTimestamp: %q, phase: Switchover in progress}",
			successor, now))
}

// applyOnceAdmitted waits for the webhook of an operator that has just been installed.
func applyOnceAdmitted(t *testing.T, c *kube.Client, manifests string, flags ...string) {
	t.Helper()
	kube.Eventually(t, func() error {
		_, err := c.Try(t.Context(), manifests, append([]string{"apply", "-f", "-"}, flags...)...)
		return err
	})
}
