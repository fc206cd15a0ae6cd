package main

import (
	"context"
	"os"

	"github.com/statehook/statehook/internal/contract"
	"github.com/statehook/statehook/internal/manager/job"
	"github.com/statehook/statehook/internal/manager/kubeapi"
	"github.com/statehook/statehook/internal/manager/progress"
)

// withProgress has the work's progress and annotations written on the Pod's Job, if the hooks have named that.
func withProgress(ctx context.Context) context.Context {
	own := kubeapi.Ref{APIVersion: "batch/v1", Plural: "jobs", Name: os.Getenv(contract.EnvJobName)}
	if own.Name == "" {
		return ctx
	}
	// A Job does its work without a token too, so this error only fails the reports.
	client, clientErr := kubeapi.InCluster()
	annotate := func(ctx context.Context, key, value string) error {
		if clientErr != nil {
			return clientErr
		}
		return client.Patch(ctx, own, kubeapi.Metadata{
			UID:         os.Getenv(contract.EnvJobUID),
			Annotations: map[string]*string{key: &value},
		})
	}
	ctx = job.WithAnnotator(ctx, annotate)
	return progress.Watch(ctx, progress.Interval, func(ctx context.Context, text string) error {
		return annotate(ctx, contract.ProgressAnnotation, text)
	})
}
