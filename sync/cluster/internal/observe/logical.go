package observe

import (
	"errors"
	"fmt"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/statehook/statehook/api"
	"github.com/statehook/statehook/api/v1alpha1"
	"github.com/statehook/statehook/internal/contract"
	"github.com/statehook/statehook/internal/service/bounded"
	mc "github.com/statehook/statehook/metacontroller"
	"github.com/statehook/statehook/sync/cluster/internal/record"
)

const (
	// maxLogicalRequests keeps the primary's report small, and lets it check each of them often.
	maxLogicalRequests = 100
	// roomForLogical is their share of the managers' Secret, which must always take a new certificate.
	roomForLogical = 48 << 10
)

// The kinds that ask a Cluster for logical replication.
var (
	Publications = mc.NewType[v1alpha1.Publication](mc.Resource{
		APIVersion: v1alpha1.APIVersion,
		Kind:       "Publication",
		Plural:     "publications",
	})
	Subscriptions = mc.NewType[v1alpha1.Subscription](mc.Resource{
		APIVersion: v1alpha1.APIVersion,
		Kind:       "Subscription",
		Plural:     "subscriptions",
	})
)

// LogicalRequests are those of the Publications and Subscriptions, each accepted or refused. Two that ask for the same
// object are both accepted, because its ownership mark decides between them.
func (s *State) LogicalRequests() []ParentRequest {
	requests := readRequests(&s.Cluster, s.Objects, Publications.Resource, Subscriptions.Resource)
	room, count := roomForLogical, 0
	for i := range requests {
		request := &requests[i]
		s.checkLogical(request)
		size := len(record.Encode(s.forManagers(*request)))
		switch {
		case request.Refusal != "":
		case size > room || count == maxLogicalRequests:
			request.refuse(record.AnswerRefused,
				"The Cluster %s has room for %d Publications and Subscriptions, with %d KiB of specs in all.",
				s.Name, maxLogicalRequests, roomForLogical>>10)
		default:
			room -= size
			count++
		}
	}
	return requests
}

// LogicalInput is what the managers are to get of the accepted requests.
func (s *State) LogicalInput() contract.LogicalInput {
	var earlier, input contract.LogicalInput
	// A file that is absent or damaged names no publisher.
	_ = bounded.Unmarshal(s.InputFile(contract.LogicalFile), &earlier)
	used := earlier.Publishers
	for _, request := range s.LogicalRequests() {
		if request.Refusal != "" {
			continue
		}
		input.Requests = append(input.Requests, s.forManagers(request))
		if subscription := request.Logical.Subscription; subscription != nil {
			used = append(used, subscription.ExternalClusterName)
		}
	}
	for _, external := range s.Spec.ExternalClusters {
		if slices.Contains(used, external.Name) {
			input.Publishers = append(input.Publishers, external.Name)
		}
	}
	return input
}

func (s *State) forManagers(request ParentRequest) contract.LogicalRequest {
	return contract.LogicalRequest{
		LogicalOrder: request.Logical,
		Version:      request.Version,
		Owner: contract.LogicalOwner{
			Installation: s.installation(),
			Namespace:    s.Namespace,
			Name:         request.Parent.Name,
			UID:          string(request.Parent.UID),
		},
	}
}

// installation tells Kubernetes clusters apart. It is the UID of kube-system, or "" if the request lacks that.
func (s *State) installation() string {
	if system := mc.Namespaces.Related(s.Objects, "", metav1.NamespaceSystem); system != nil {
		return string(system.UID)
	}
	return ""
}

func (s *State) checkLogical(request *ParentRequest) {
	order := request.Logical
	switch err := validateOrder(order, request.Parent.Kind); {
	case err != nil:
		request.refuse(record.AnswerRefused, "The Cluster %s refuses the request: %.400v.", s.Name, err)
	case s.installation() == "":
		request.refuse(record.AnswerNoInstallation,
			"The Cluster's hook is not sent the Namespace kube-system, whose UID is part of the ownership mark. "+
				"Use hook version v2.")
	case order.Subscription != nil && !order.Drop:
		s.checkPublisher(request, order.Subscription.ExternalClusterName)
	}
}

// validateOrder takes the request for a user's input, because users can write Secrets.
func validateOrder(order contract.LogicalOrder, kind string) error {
	isPublication := kind == Publications.Kind
	switch {
	case (order.Publication != nil) != isPublication || (order.Subscription != nil) == isPublication:
		return fmt.Errorf("it is not that of a %s", kind)
	case order.Drop && (order.Object().Name == "" || order.Object().DBName == ""):
		return errors.New("it names nothing to drop")
	case order.Drop:
		return nil
	case isPublication:
		return api.JoinFaults(order.Publication.Validate())
	}
	return api.JoinFaults(order.Subscription.Validate())
}

func (s *State) checkPublisher(request *ParentRequest, name string) {
	external := s.Spec.ExternalCluster(name)
	if external == nil || len(external.ConnectionParameters) == 0 {
		request.refuse(contract.LogicalExternalMissing,
			"The Cluster %s has no entry %s with connectionParameters in spec.externalClusters. Add it.", s.Name, name)
		return
	}
	for _, ref := range external.SecretRefs() {
		// An invalid spec may no longer relate the Secret that the last valid one names.
		if s.ReferencedValue(ref) == nil && !s.SpecInvalid {
			request.refuse(record.AnswerSecretMissing,
				"The external cluster %s refers to the key %s of Secret %s. Create it.", name, ref.Key, ref.Name)
			return
		}
	}
}
