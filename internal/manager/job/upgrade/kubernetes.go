package upgrade

import (
	"context"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/statehook/statehook/internal/contract"
	"github.com/statehook/statehook/internal/manager/kubeapi"
)

const requestTimeout = 5 * time.Second

// APIServer implements [Cluster].
type APIServer struct {
	Client          *kubeapi.Client
	JobName, JobUID string
}

// Tell implements [Cluster].
func (a APIServer) Tell(ctx context.Context, report contract.UpgradeJobReport) error {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	job := kubeapi.Ref{APIVersion: "batch/v1", Plural: "jobs", Name: a.JobName}
	return a.Client.Patch(ctx, job, kubeapi.Metadata{
		UID:         a.JobUID,
		Annotations: map[string]*string{contract.UpgradeAnnotation: new(report.String())},
	})
}

// ReportOf implements [Cluster].
func (a APIServer) ReportOf(ctx context.Context, instance string) (contract.Report, error) {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	var pod metav1.PartialObjectMetadata
	err := a.Client.Get(ctx, kubeapi.Ref{APIVersion: "v1", Plural: "pods", Name: instance}, &pod)
	return contract.ReadReport(pod.Annotations), err
}
