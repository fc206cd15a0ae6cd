package cluster

import (
	"bytes"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/statehook/statehook/api/v1alpha1"
	"github.com/statehook/statehook/internal/service/bounded"
	mc "github.com/statehook/statehook/metacontroller"
	"github.com/statehook/statehook/sync/cluster/internal/decide"
	"github.com/statehook/statehook/sync/cluster/internal/names"
	"github.com/statehook/statehook/sync/cluster/internal/observe"
	"github.com/statehook/statehook/sync/cluster/internal/record"
)

// A Cluster's rules cannot depend on which DatabaseRoles, Publications and Subscriptions exist, so it cannot relate
// them or their Secrets by name. Each therefore has a request among its children, with the label that every Cluster
// relates. The Cluster answers all of them in one ConfigMap. This file is what package request needs for that.

// The kinds that send a Cluster requests.
var (
	DatabaseRoles = observe.DatabaseRoles
	Publications  = observe.Publications
	Subscriptions = observe.Subscriptions
)

// RequestContent is what a parent asks of its Cluster's primary.
type RequestContent = record.Request

// Answer is what has become of a request.
type Answer = record.Answer

// The reasons of an [Answer] that its parent tells apart.
const (
	AnswerApplied       = record.AnswerApplied
	AnswerApplying      = record.AnswerApplying
	AnswerRoleConflict  = record.AnswerRoleConflict
	AnswerRefused       = record.AnswerRefused
	AnswerManagerTooOld = record.AnswerManagerTooOld
)

// AnswersName is the name of the ConfigMap with a Cluster's answers.
func AnswersName(cluster string) string { return names.Answers(cluster) }

// RolePassword reads the password from a role's Secret, which may be nil. If it cannot, it says why, and returns nil.
func RolePassword(role v1alpha1.ManagedRole, secret *corev1.Secret, res *mc.Response) []byte {
	return decide.RolePassword(role, secret, res)
}

// RequestSecret is the child with which a parent asks a Cluster. The password may be nil.
func RequestSecret(name, cluster string, content RequestContent, password []byte) *corev1.Secret {
	labels := map[string]string{
		names.RequestLabel: mc.LabelValue(cluster),
		Type.ParentLabel(): mc.LabelValue(cluster),
		mc.AddresseeLabel:  Type.Kind,
	}
	data := map[string][]byte{record.KeyRequest: []byte(record.Encode(content))}
	if password != nil {
		data[record.KeyRequestPassword] = password
	}
	return &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Name: name, Labels: labels}, Data: data}
}

// ReadAnswer reports whether the Cluster has answered that very request, which is the result of [RequestSecret].
func ReadAnswer(observed *mc.Observed, host *v1alpha1.Cluster, wanted *corev1.Secret) (answer Answer, isAnswered bool) {
	stored := mc.Secrets.Child(observed, wanted.Name)
	answers := mc.ConfigMaps.Related(observed, host.Namespace, names.Answers(host.Name))
	if stored == nil || answers == nil || !metav1.IsControlledBy(answers, host) {
		return answer, false
	}
	for _, key := range []string{record.KeyRequest, record.KeyRequestPassword} {
		if !bytes.Equal(stored.Data[key], wanted.Data[key]) {
			return answer, false
		}
	}
	answer, isAnswered = readAnswers(answers)[observe.RequestVersion(stored)]
	return answer, isAnswered
}

// readAnswers returns them by their request's version. A ConfigMap that is nil or damaged has none.
func readAnswers(configMap *corev1.ConfigMap) map[string]Answer {
	var answers map[string]Answer
	if configMap == nil || bounded.Unmarshal([]byte(configMap.Data[record.KeyAnswers]), &answers) != nil {
		return nil
	}
	return answers
}
