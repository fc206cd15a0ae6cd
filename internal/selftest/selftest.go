// Package selftest is the Pod of `helm test`. It waits for Metacontroller to store the hooks' answers.
package selftest

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"

	"github.com/statehook/statehook/api"
	"github.com/statehook/statehook/internal/kubeapi"
)

// AwaitSync waits until each parent, given as a [kubeapi.Ref], has conditions.
func AwaitSync(ctx context.Context, client *kubeapi.Client, parents []string) error {
	for _, name := range parents {
		var cause error
		if wait.PollUntilContextCancel(ctx, time.Second/2, true, func(context.Context) (bool, error) {
			// The deadline must not hide the last cause.
			if err := checkSynced(ctx, client, kubeapi.ParseRef(name)); ctx.Err() == nil {
				cause = err
				return err == nil, nil
			}
			return false, nil
		}) != nil {
			return fmt.Errorf("%s: %w", name, errors.Join(cause, ctx.Err()))
		}
		slog.Info("synced", "parent", name)
	}
	return nil
}

func checkSynced(ctx context.Context, client *kubeapi.Client, ref kubeapi.Ref) error {
	var parent struct {
		Metadata metav1.ObjectMeta `json:"metadata"`
		Status   api.Status        `json:"status"`
	}
	switch err := client.Get(ctx, ref, &parent); {
	case err != nil:
		return err
	case len(parent.Metadata.Finalizers) == 0:
		return errors.New("it has not been noticed; check that Metacontroller runs, as the account in the values metacontroller.serviceAccount, and read its log")
	case len(parent.Status.Conditions) == 0:
		return errors.New("no hook call for it has succeeded; its SyncError Events say why, and a timeout there may come from the NetworkPolicy")
	}
	return nil
}
