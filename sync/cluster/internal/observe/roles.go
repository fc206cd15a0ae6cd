package observe

import (
	"fmt"
	"slices"

	"github.com/statehook/statehook/api"
	"github.com/statehook/statehook/api/v1alpha1"
	"github.com/statehook/statehook/internal/common/pgtext"
	mc "github.com/statehook/statehook/metacontroller"
	"github.com/statehook/statehook/sync/cluster/internal/record"
)

const (
	// roomForRoles is the DatabaseRoles' share of the managers' Secret, which must always take a new certificate.
	roomForRoles = 64 << 10
	// roleOverhead covers the name of a password's file.
	roleOverhead = 48
)

// DatabaseRoles is the kind that asks a Cluster for a role.
var DatabaseRoles = mc.NewType[v1alpha1.DatabaseRole](mc.Resource{
	APIVersion: v1alpha1.APIVersion,
	Kind:       "DatabaseRole",
	Plural:     "databaseroles",
})

// RequestedRoles are the DatabaseRoles' entries that the managers are to get.
func (s *State) RequestedRoles() []v1alpha1.ManagedRole {
	var roles []v1alpha1.ManagedRole
	for _, request := range s.RoleRequests {
		if request.Refusal == "" {
			roles = append(roles, request.Role)
		}
	}
	return roles
}

// SpecWithRequestedRoles is the spec as the managers come to see it.
func (s *State) SpecWithRequestedRoles() *v1alpha1.ClusterSpec {
	spec := *s.Spec
	spec.ManagedObjects.Roles = slices.Concat(spec.Roles(), s.RequestedRoles())
	return &spec
}

// readRoleRequests returns the requests in the order of their rank, each accepted or refused.
func readRoleRequests(cluster *Cluster, objects *mc.Observed) []ParentRequest {
	requests := rankedRoleRequests(cluster, objects)
	spec := *cluster.Spec
	spec.ManagedObjects.Roles = slices.Clone(spec.Roles())
	holders := map[string]string{}
	for _, role := range spec.Roles() {
		holders[role.Name] = "spec.managed.roles of the Cluster " + cluster.Name
	}
	room := roomForRoles
	for i := range requests {
		request := &requests[i]
		size := len(record.Encode(request.Role)) + len(request.Password) + roleOverhead
		if holder, isTaken := holders[request.Role.Name]; isTaken {
			request.refuse(record.AnswerRoleConflict, "The role %q is left to %s.", request.Role.Name, holder)
		} else if err := request.checkRole(&spec, room-size); err != nil {
			request.refuse(record.AnswerRefused, "The Cluster %s refuses the role: %.400v.", cluster.Name, err)
		} else {
			room -= size
			holders[request.Role.Name] = "the DatabaseRole " + request.Parent.Name
			spec.ManagedObjects.Roles = append(spec.Roles(), request.Role)
		}
	}
	return requests
}

// checkRole takes the request for a user's input, because users can write Secrets.
func (r *ParentRequest) checkRole(spec *v1alpha1.ClusterSpec, roomLeft int) error {
	if roomLeft < 0 {
		return fmt.Errorf("the entries and passwords of its DatabaseRoles may have %d KiB in all", roomForRoles>>10)
	}
	if err := pgtext.CheckPasswordOrHash(string(r.Password)); err != nil && r.Password != nil {
		return fmt.Errorf("its password %w", err)
	}
	return api.JoinFaults(spec.ValidateRequestedRole(r.Role))
}

// rankedRoleRequests puts the older first. Drops come last, so that no role is dropped that another still asks for.
func rankedRoleRequests(cluster *Cluster, objects *mc.Observed) []ParentRequest {
	var present, absent []ParentRequest
	for _, request := range readRequests(cluster, objects, DatabaseRoles.Resource) {
		if request.Role.Ensure == v1alpha1.EnsureAbsent {
			absent = append(absent, request)
		} else {
			present = append(present, request)
		}
	}
	return slices.Concat(present, absent)
}
