package instance

import (
	"context"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/statehook/statehook/internal/manager/flow"
)

const kubeletInterval = 5 * time.Second

// watchKubelet has a primary hand over if its kubelet has died, until ctx ends. Kubernetes then takes the Pod out of
// its Services, although the containers go on. Neither a new plan nor a signal could reach the manager any more.
func watchKubelet(ctx context.Context, kubernetes Kubernetes, instance string, mailbox *mailbox) {
	for flow.Pause(ctx, kubeletInterval) == nil {
		_, duties := mailbox.readOrder()
		mailbox.postRescuer(findRescuer(ctx, kubernetes, instance, duties.Roster))
	}
}

// findRescuer returns a replica that clients can reach, if they cannot reach this instance. Otherwise it returns "".
func findRescuer(ctx context.Context, kubernetes Kubernetes, instance string, roster []string) string {
	if len(roster) == 0 {
		return ""
	}
	ctx, cancel := withAPITimeout(ctx)
	defer cancel()
	own, err := kubernetes.ReadConditions(ctx, instance)
	if err != nil || own.NodeSilentSince().IsZero() {
		return ""
	}
	for _, replica := range roster {
		if theirs, err := kubernetes.ReadConditions(ctx, replica); err == nil && theirs.IsTrue(corev1.PodReady) {
			return replica
		}
	}
	return ""
}
