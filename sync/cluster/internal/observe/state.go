// Package observe turns a hook request into a [State], which answers questions and is never changed.
// It is the first step of a Cluster's sync. It reports no condition, and touches nothing.
//
// All that it shows may be stale, because Metacontroller sends what its caches hold.
package observe

import (
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/statehook/statehook/api/v1alpha1"
	"github.com/statehook/statehook/internal/contract"
	mc "github.com/statehook/statehook/metacontroller"
	"github.com/statehook/statehook/sync/cluster/internal/names"
	"github.com/statehook/statehook/sync/cluster/internal/record"
	"github.com/statehook/statehook/sync/cluster/internal/spechash"
)

// Backups is the kind that backs a Cluster up, and that one can be recovered from.
var Backups = mc.NewType[v1alpha1.Backup](mc.Resource{
	APIVersion: v1alpha1.APIVersion,
	Kind:       "Backup",
	Plural:     "backups",
})

// State is a Cluster with all that exists of it.
type State struct {
	Cluster
	// SpecInvalid is set if the Cluster has its last valid spec, because the present one is refused.
	// The related objects are then those that the refused spec names.
	SpecInvalid bool

	// WantedSpec is the user's. It differs from Spec, which is the generation's, after or during a major upgrade.
	WantedSpec *v1alpha1.ClusterSpec

	// Pauses are hibernation and fencing.
	Pauses Pauses

	// Generation is the one that this state is about, and IsStaged says that it is not the serving one.
	Generation int
	IsStaged   bool
	// Staged is the state of the generation that is to serve next, or nil.
	Staged *State
	// Kept are the instances of the generations that neither serve nor are staged.
	Kept Instances

	// Instances are those of the generation, sorted by serial.
	Instances Instances
	// Primary is the instance whose ready Pod has the primary's label, or nil.
	Primary *Instance
	// Initialized is true for good once any volume of the generation has held data.
	Initialized bool
	// Memory is what earlier syncs left in the ConfigMap. Its plan is the generation's.
	Memory Memory

	// SpecFile is the spec as the managers are to get it.
	SpecFile string
	// InputHash is the [contract.Input.Hash] of the observed ConfigMap and Secret, which the kubelet can see too.
	InputHash string

	// RoleRequests are those of the DatabaseRoles.
	RoleRequests []ParentRequest

	// Provenance says which bootstrap made the data. It is not set while SpecInvalid is.
	Provenance record.Provenance
	// MissingReferences names what a new Pod would lack. It is not set while SpecInvalid is.
	MissingReferences []string

	// Objects has the request's children and related objects, its time and its source of randomness.
	Objects *mc.Observed
	// LastConditions may be stale or wiped, so no child may depend on them.
	LastConditions []metav1.Condition
}

// Request is what a [State] is made from.
type Request struct {
	// Parent has its defaults, its image, and the spec to act on.
	Parent *v1alpha1.Cluster
	// SpecInvalid becomes [State.SpecInvalid].
	SpecInvalid    bool
	Settings       Settings
	Objects        *mc.Observed
	Memory         Memory
	LastConditions []metav1.Condition
}

// Observe reads a request.
func Observe(req Request) *State {
	restores := withFoundArchive(readRestores(req.Objects, req.Memory), req.Objects)
	state := &State{
		Cluster:        NewCluster(servingParent(req, restores), req.Settings),
		WantedSpec:     &req.Parent.Spec,
		SpecInvalid:    req.SpecInvalid,
		Pauses:         readPauses(req),
		Memory:         req.Memory,
		Objects:        req.Objects,
		LastConditions: req.LastConditions,
	}
	state.SecondOwners, _ = SecondOwners(req.Objects, state.Spec.DeletionPolicy)
	state.InputHash = hashInput(req.Objects, state.Name, req.Memory)
	if req.SpecInvalid {
		// An earlier statehook may have spelt it differently, and it is not written again.
		state.SpecFile = req.Memory.Data[contract.SpecFile]
	} else {
		state.SpecFile = record.Encode(state.Spec)
	}

	state.RoleRequests = readRoleRequests(&state.Cluster, req.Objects)
	state.Restores = restores
	if !req.SpecInvalid {
		state.MissingReferences = findMissingReferences(&state.Cluster, req.Objects)
	}

	all := groupChildren(&state.Cluster, req.Objects, req.Memory)
	serving := state.ofGeneration(state.Restores.Serving.Generation, all)
	// A restore is begun only where there has been data.
	serving.Initialized = serving.Initialized || state.Restores.HighestGeneration > 0
	if !serving.Initialized {
		serving.Restores = withRequestDone(serving.Restores, &serving.Cluster)
	}
	if !req.SpecInvalid {
		serving.Provenance = readProvenance(serving, req.Parent)
	}

	staging := state.Restores.Staged
	if staging != nil {
		serving.Staged = state.ofStaging(*staging, all, req)
		serving.Staged.Provenance = serving.Provenance
		if staging.ChangesVersion() {
			serving.otherVersion = &serving.Staged.Cluster
		}
	}
	serving.Kept = all.Where(func(one *Instance) bool {
		return one.Generation() != serving.Generation && (staging == nil || one.Generation() != staging.Generation)
	})
	for _, one := range serving.Kept {
		one.Phase = phaseOf(one, nil, contract.Plan{})
	}
	return serving
}

// ofStaging is [State.ofGeneration] for the staged one, which may have another major version and so another spec.
func (s *State) ofStaging(staging record.Staging, all Instances, req Request) *State {
	base := *s
	if staging.ChangesVersion() && !req.SpecInvalid {
		parent := withEdition(req.Parent, staging.Edition, req.Memory)
		base.Spec = &parent.Spec
		base.SpecFile = record.Encode(base.Spec)
		base.podHashes = spechash.ForPods(parent, req.Settings.CreateAnyService)
		all = groupChildren(&base.Cluster, req.Objects, req.Memory)
	}
	staged := base.ofGeneration(staging.Generation, all)
	staged.IsStaged = true
	// Kept volumes that have gone are never made anew.
	staged.Initialized = staged.Initialized || staging.Request == ""
	return staged
}

// ofGeneration completes a copy of the state with one generation's instances.
func (s *State) ofGeneration(generation int, all Instances) *State {
	state := *s
	state.Generation = generation
	state.Memory.Plan, _ = s.Memory.Plan.For(generation)
	state.Instances = all.Of(generation)
	state.Primary = state.Instances.First(func(one *Instance) bool {
		return one.HasPrimaryLabel() && mc.PodReady(one.Pod)
	})
	specHash := contract.SpecHash(state.SpecFile)
	for _, one := range state.Instances {
		one.HasReadSpec = one.Report.Spec == specHash
		one.HasAppliedInput = one.Report.Applied == state.InputHash
		one.HasCaughtUp = one.IsHealthy() && (one == state.Primary || state.IsOnRoster(one.Name))
		one.Phase = phaseOf(one, state.Primary, state.Memory.Plan)
		one.Placement = readPlacement(one, &state)
	}
	state.Initialized = state.Memory.RemembersGeneration(state.Name, generation) ||
		state.Instances.Any(func(one *Instance) bool { return one.Filled || len(one.LostClaims) > 0 })
	return &state
}

func hashInput(objects *mc.Observed, cluster string, memory Memory) string {
	files := contract.Input{}
	for name, content := range memory.Data {
		files[name] = []byte(content)
	}
	if secret := mc.Secrets.Child(objects, names.InputSecret(cluster)); secret != nil {
		maps.Copy(files, secret.Data)
	}
	// The managers leave it out too.
	delete(files, contract.FactsFile)
	return files.Hash()
}

// IsOnRoster reports whether the primary lists the named replica as one that has caught up and may succeed it.
func (s *State) IsOnRoster(instance string) bool {
	return s.Primary != nil && slices.Contains(s.Primary.Report.Roster, instance)
}

// RoleOf is the role that the instance's manager last claimed, unless another has claimed it since.
func (s *State) RoleOf(one *Instance) string {
	if one.Pod != nil && one.Pod.Labels[contract.RoleLabel] != "" {
		return one.Pod.Labels[contract.RoleLabel]
	}
	if one.DataClaim == nil {
		return ""
	}
	lastRole := one.DataClaim.Labels[contract.RoleLabel]
	if contract.IsPrimary(lastRole) && s.Primary != nil {
		return ""
	}
	return lastRole
}

// CanReplacePod reports whether the instance's Pod may be deleted for a new one. A running Pod is kept
// while its successor would lack something.
func (s *State) CanReplacePod(one *Instance) bool {
	if !one.CanStart() {
		return false
	}
	if one.Pod.Status.Phase != corev1.PodRunning {
		return true
	}
	hasAccount := s.Spec.ServiceAccountName != "" || mc.ServiceAccounts.Child(s.Objects, s.Name) != nil
	return hasAccount && len(s.MissingReferences) == 0 && !slices.ContainsFunc(one.Claims, (*Claim).BlocksNewPod)
}

// IsMounted reports whether a Pod or Job of the instance mounts a PVC. It also looks at the Pods of Jobs,
// which outlast them.
func (s *State) IsMounted(one *Instance, claim string) bool {
	specs := one.PodSpecs()
	for _, pod := range mc.Pods.AllRelated(s.Objects, s.Namespace, map[string]string{contract.ClusterLabel: s.Name}) {
		specs = append(specs, &pod.Spec)
	}
	return slices.ContainsFunc(specs, func(spec *corev1.PodSpec) bool {
		return slices.Contains(MountedClaims(spec), claim)
	})
}

// StrayPods are the children that are no instance's Pod. Metacontroller adopts the orphaned Pod of a Job too.
func (s *State) StrayPods() []*corev1.Pod {
	return slices.DeleteFunc(mc.Pods.Children(s.Objects), func(pod *corev1.Pod) bool {
		return isInstancePod(s.Name, pod)
	})
}

// GeneratedValue is one key of a Secret that the Cluster owns, or nil.
func (s *State) GeneratedValue(secret, key string) []byte {
	if observed := mc.Secrets.Child(s.Objects, secret); observed != nil {
		return observed.Data[key]
	}
	return nil
}

// InputFile is one of the files in the managers' Secret, or nil.
func (s *State) InputFile(name string) []byte {
	return s.GeneratedValue(names.InputSecret(s.Name), name)
}

// Controls reports whether the Cluster controls an object, which may be another's of the same name.
func (s *State) Controls(object metav1.Object) bool {
	return metav1.IsControlledBy(object, &metav1.ObjectMeta{UID: s.UID})
}

// ReferencedValue is one key of a Secret that the spec names. It is nil if that is missing or empty.
func (s *State) ReferencedValue(ref v1alpha1.KeyRef) []byte {
	secret := mc.Secrets.Related(s.Objects, s.Namespace, ref.Name)
	if secret == nil || len(secret.Data[ref.Key]) == 0 {
		return nil
	}
	return secret.Data[ref.Key]
}
