// Package request is how a DatabaseRole, a Publication or a Subscription reaches its Cluster's primary. The parent
// sends no SQL. It puts a request into a child, and repeats the Cluster's answer.
package request

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/statehook/statehook/api/v1alpha1"
	"github.com/statehook/statehook/internal/contract"
	mc "github.com/statehook/statehook/metacontroller"
	"github.com/statehook/statehook/sync/cluster"
)

// ConditionApplied says whether PostgreSQL has what the parent declares.
const ConditionApplied = "Applied"

// ReasonClusterMissing says that the Cluster does not exist, or is being deleted.
const ReasonClusterMissing = "ClusterMissing"

var (
	// Children are the kinds that such a parent owns.
	Children = []mc.Resource{mc.Secrets.Resource}
	// Related are the other kinds that it reads.
	Related = []mc.Resource{cluster.Sources.Resource, mc.ConfigMaps.Resource}
)

// Rules relate the Cluster, its answers, and the Secrets that the parent reads or whose names it needs.
func Rules(namespace, clusterName string, secrets ...string) []mc.Rule {
	return []mc.Rule{
		cluster.Type.Named(namespace, clusterName),
		mc.ConfigMaps.Named(namespace, cluster.AnswersName(clusterName)),
		mc.Secrets.Named(namespace, secrets...),
	}
}

// Question is what a parent asks, and whom.
type Question struct {
	Parent  metav1.Object
	Cluster string
	// Secret names the child that holds the request.
	Secret  string
	Content cluster.RequestContent
	// Password is that of a role, or nil.
	Password []byte
}

// Ask wants the request, and returns what has become of it so far.
func Ask(observed *mc.Observed, res *mc.Response, question Question) cluster.Answer {
	name := question.Cluster
	question.Content.Created = question.Parent.GetCreationTimestamp().UTC()
	secret := cluster.RequestSecret(question.Secret, name, question.Content, question.Password)
	res.Want(secret)

	if !cluster.Type.Known(observed) {
		return cluster.Answer{
			Reason:  mc.ReasonRelatedUnknown,
			Message: "The request's related objects lack the kind Cluster. Restart Metacontroller if this lasts.",
		}
	}
	host := cluster.Sources.Related(observed, question.Parent.GetNamespace(), name)
	if host == nil || host.DeletionTimestamp != nil {
		return cluster.Answer{
			Reason:  ReasonClusterMissing,
			Message: "The Cluster " + name + " of " + v1alpha1.APIVersion + " is missing, or is being deleted.",
		}
	}
	answer, isAnswered := cluster.ReadAnswer(observed, &host.Cluster, secret)
	if !isAnswered {
		return cluster.Answer{
			Reason: cluster.AnswerApplying,
			Message: "Waiting for the Cluster " + name + " to answer in the ConfigMap " + cluster.AnswersName(name) +
				". If this lasts, see its conditions and its Events.",
		}
	}
	return answer
}

// Report makes a condition of an answer.
func Report(res *mc.Response, condition string, answer cluster.Answer) {
	severity := res.Hold
	switch answer.Reason {
	case cluster.AnswerApplied, contract.LogicalReplicating:
		severity = res.Pass
	case cluster.AnswerApplying, contract.LogicalStarting, contract.LogicalCopying:
		severity = res.Wait
	case cluster.AnswerRoleConflict, cluster.AnswerRefused, cluster.AnswerManagerTooOld,
		contract.LogicalNotOurs, contract.LogicalUnknownMark, contract.LogicalCannotApply,
		contract.LogicalSlotTaken, contract.LogicalSlotMissing, contract.LogicalTableNotEmpty,
		contract.LogicalDisabled, contract.LogicalDetached:
		severity = res.Stall
	}
	severity(condition, answer.Reason, "%s", answer.Message)
}
