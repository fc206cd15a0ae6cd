package upgrade

import (
	"context"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/statehook/statehook/internal/contract"
	"github.com/statehook/statehook/internal/manager/kubeapi"
)

// ReportsOnPods reads them from the API server.
func ReportsOnPods(client *kubeapi.Client) ReportReader {
	return func(ctx context.Context, instance string) (contract.Report, error) {
		ctx, cancel := context.WithTimeout(ctx, 5*time.Second)
		defer cancel()
		var pod metav1.PartialObjectMetadata
		err := client.Get(ctx, kubeapi.Ref{APIVersion: "v1", Plural: "pods", Name: instance}, &pod)
		return contract.ReadReport(pod.Annotations), err
	}
}
