package observe

import (
	"cmp"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/statehook/statehook/internal/contract"
	"github.com/statehook/statehook/internal/service/bounded"
	mc "github.com/statehook/statehook/metacontroller"
	"github.com/statehook/statehook/sync/cluster/internal/names"
	"github.com/statehook/statehook/sync/cluster/internal/record"
)

// maxRequests of one kind keep the answers within what the API server stores. Younger requests get none.
const maxRequests = 400

// ParentRequest is what one DatabaseRole, Publication or Subscription asks of the Cluster.
type ParentRequest struct {
	record.Request
	Parent  metav1.OwnerReference
	Version string
	// Password is that of a role. It is nil while the DatabaseRole has none that can be used.
	Password []byte
	// Reason and Refusal are set if the request is not handed to the managers.
	Reason, Refusal string
}

func (r *ParentRequest) refuse(reason, format string, args ...any) {
	r.Reason = reason
	r.Refusal = fmt.Sprintf(format, args...)
}

// RequestVersion is the key of a request's answer. It may be shown: the Secret's random UID keeps those who cannot
// read the Secret from testing guesses of the password.
func RequestVersion(request *corev1.Secret) string {
	return contract.Input{
		"uid":                     []byte(request.UID),
		record.KeyRequest:         request.Data[record.KeyRequest],
		record.KeyRequestPassword: request.Data[record.KeyRequestPassword],
	}.Hash()
}

// readRequests returns those of some kinds of parent, the oldest first. It skips a request without a parent, and a
// damaged one, which its parent writes anew.
func readRequests(cluster *Cluster, objects *mc.Observed, kinds ...mc.Resource) []ParentRequest {
	var requests []ParentRequest
	labels := map[string]string{names.RequestLabel: mc.LabelValue(cluster.Name)}
	for _, secret := range mc.Secrets.AllRelated(objects, cluster.Namespace, labels) {
		parent := metav1.GetControllerOfNoCopy(secret)
		isItsKind := func(kind mc.Resource) bool {
			return parent.APIVersion == kind.APIVersion && parent.Kind == kind.Kind
		}
		if parent == nil || !slices.ContainsFunc(kinds, isItsKind) {
			continue
		}
		request := ParentRequest{Parent: *parent, Version: RequestVersion(secret)}
		if password := secret.Data[record.KeyRequestPassword]; len(password) > 0 {
			request.Password = password
		}
		if bounded.Unmarshal(secret.Data[record.KeyRequest], &request.Request) == nil {
			requests = append(requests, request)
		}
	}
	slices.SortFunc(requests, func(a, b ParentRequest) int {
		return cmp.Or(
			a.Created.Compare(b.Created), cmp.Compare(a.Parent.Name, b.Parent.Name), cmp.Compare(a.Version, b.Version))
	})
	return requests[:min(len(requests), maxRequests)]
}
