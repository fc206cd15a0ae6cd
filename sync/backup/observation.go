package backup

import (
	"fmt"
	"slices"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/statehook/statehook/api/v1alpha1"
	"github.com/statehook/statehook/internal/contract"
	"github.com/statehook/statehook/internal/service/foreign"
	mc "github.com/statehook/statehook/metacontroller"
	"github.com/statehook/statehook/sync/cluster"
)

// observation is a Backup, and what the request shows around it. Nothing changes it, and its methods
// only answer questions.
type observation struct {
	*mc.Observed
	backup *v1alpha1.Backup

	// source is nil until the Cluster has answered.
	source *cluster.BackupSource
	// request and job are nil if they do not exist.
	request  *corev1.ConfigMap
	job      *batchv1.Job
	failures failures
}

func observe(req *Request) *observation {
	request := mc.ConfigMaps.Child(req.Observed, requestName(req.Parent))
	return &observation{
		Observed: req.Observed,
		backup:   req.Parent,
		source:   cluster.ReadBackupSource(req.Observed, req.Parent.Namespace, req.Parent.Spec.Cluster.Name),
		request:  request,
		job:      mc.Jobs.Child(req.Observed, childName(req.Parent)),
		failures: readFailures(request),
	}
}

// record returns nil while no record has come back from the API server.
func (o *observation) record() (*record, error) {
	if configMap := mc.ConfigMaps.Child(o.Observed, childName(o.backup)); configMap != nil {
		return parseRecord(configMap.Data[recordKey])
	}
	for _, snapshot := range foreign.Snapshots.Children(o.Observed) {
		if text, ok := snapshot.Annotations[contract.SnapshotRecordAnnotation]; ok {
			return parseRecord(text)
		}
	}
	return nil, nil
}

// sourceChange says how the instances that a plan relies on have changed, or is "". It is not a change that another
// instance would be chosen now, or that one is not ready for a moment.
func (o *observation) sourceChange(plan *contract.BackupPlan) string {
	if o.source == nil || o.source.Primary == nil {
		return ""
	}
	isPlanned := func(one cluster.BackupInstance) bool {
		return one.Name == plan.Instance && one.Address == plan.Address
	}
	primary := *o.source.Primary
	isOfReplica := plan.PrimaryAddress != ""
	isSamePrimary := isPlanned(primary)
	if isOfReplica {
		isSamePrimary = primary.Address == plan.PrimaryAddress && primary.Name != plan.Instance
	}
	switch {
	case !isSamePrimary:
		return fmt.Sprintf("the primary is now %s at %s", primary.Name, primary.Address)
	case isOfReplica && !slices.ContainsFunc(o.source.Replicas, isPlanned):
		return fmt.Sprintf("the replica %s is no longer at %s", plan.Instance, plan.Address)
	}
	return ""
}

// snapshotDigest identifies those of the planned snapshots that exist. The Job reports the same of the ones it saw.
func (o *observation) snapshotDigest(plan *contract.BackupPlan) string {
	uids := map[string]string{}
	for _, planned := range plan.Snapshots {
		if snapshot := foreign.Snapshots.Child(o.Observed, planned.Name); snapshot != nil {
			uids[planned.Name] = string(snapshot.UID)
		}
	}
	return contract.SnapshotDigest(uids)
}
