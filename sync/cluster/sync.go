package cluster

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/statehook/statehook/api"
	"github.com/statehook/statehook/api/v1alpha1"
	"github.com/statehook/statehook/internal/service/podspec"
	mc "github.com/statehook/statehook/metacontroller"
	"github.com/statehook/statehook/sync/cluster/internal/build"
	"github.com/statehook/statehook/sync/cluster/internal/decide"
	"github.com/statehook/statehook/sync/cluster/internal/observe"
	"github.com/statehook/statehook/sync/cluster/internal/report"
)

// Sync asks for the children of a valid spec.
func (s Settings) Sync(ctx context.Context, req *Request, res *mc.Response) {
	memory := observe.ReadMemory(req.Observed, req.Parent.Name)
	parent := observe.WithImage(req.Parent, req.Observed, memory, cmp.Or(s.DefaultImage, DefaultPostgresImage))
	if s.AssignedUsers {
		parent = observe.WithAssignedUser(parent, req.Observed, memory)
	}

	var faults field.ErrorList
	if req.Parent.Spec.ImageName == "" {
		// Some rules depend on the version of PostgreSQL, which is known only now.
		faults = s.unexcused(parent.Validate(), req)
	}
	faults = append(faults, observe.VersionFault(parent, req.Observed, memory)...)
	if last := specOfData(parent, memory); last != nil {
		faults = append(faults, parent.Spec.ValidateChange(&last.Spec)...)
	}
	if len(faults) > 0 {
		res.RefuseSpec(api.JoinFaults(faults))
		s.KeepRunning(ctx, req, res)
		return
	}
	parent = withReferencedData(parent, req.Observed, memory, res)
	if parent == nil {
		s.KeepRunning(ctx, req, res)
		return
	}
	if _, known := SecondOwners(req.Observed, parent.Spec.DeletionPolicy); !known {
		HoldForSecondOwner(res, ConditionVolumesReady, "For curl, `statehook render --request` prints a complete body.")
		return
	}

	respond(res, observe.Request{
		Parent:         parent,
		Settings:       observe.Settings(s),
		Objects:        req.Observed,
		Memory:         memory,
		LastConditions: req.Parent.Status.Conditions,
	})
}

// withReferencedData returns the parent with what its catalog and its ObjectStores say, and reports what is wrong with
// those. It is nil if there is nothing to go on with.
func withReferencedData(
	parent *v1alpha1.Cluster, objects *mc.Observed, memory observe.Memory, res *mc.Response,
) *v1alpha1.Cluster {
	parent, catalogProblem := observe.WithCatalogImage(parent, objects, memory)
	report.Catalog(parent, catalogProblem, res)
	if parent == nil {
		return nil
	}
	parent, sourceProblem := observe.WithSourceStore(parent, objects, memory)
	report.SourceStore(parent, sourceProblem, res)
	parent, storeProblem := observe.WithObjectStores(parent, objects, memory)
	report.ObjectStore(parent, storeProblem, res)
	return parent
}

// KeepRunning is all that happens while the spec cannot be carried out. It goes by the last valid spec, and does
// what keeps the instances in service: it renews the certificates, passes on passwords, brings back lost
// Pods and Services, switches over when asked, and serves Backups. It changes no volume and starts no Job.
func (s Settings) KeepRunning(_ context.Context, req *Request, res *mc.Response) {
	memory := observe.ReadMemory(req.Observed, req.Parent.Name)
	last := memory.LastValid(req.Parent)
	if last == nil {
		answerBackupsWithoutSpec(req, res)
		return
	}
	respond(res, observe.Request{
		Parent:         last,
		SpecInvalid:    true,
		Settings:       observe.Settings(s),
		Objects:        req.Observed,
		Memory:         memory,
		LastConditions: req.Parent.Status.Conditions,
	})
}

// respond takes the three steps of a sync.
func respond(res *mc.Response, req observe.Request) {
	state := observe.Observe(req)
	decided := decide.Plan(state, res)
	children := build.Children(&state.Cluster, decided)

	// In this order, a child that is both released and wanted is kept.
	res.Release(decided.Released...)
	res.Want(children...)
	status := report.Status(state, decided.Lineup)
	status.ArchiveServerName = state.ArchiveName()
	res.SetStatus(status)
	answerRequests(state, res)
	answerBackups(state, res)
}

// Adopt hands the objects that an earlier Cluster left behind to a new one of the same name. It generates and
// bootstraps nothing. It runs a Job, with rights on exactly these objects.
func (s Settings) Adopt(req *Request, res *mc.Response, unclaimed []mc.Leftover) {
	parent := req.Parent
	if req.Invalid != nil {
		// The Job can do without the spec.
		parent = &v1alpha1.Cluster{ObjectMeta: req.Parent.ObjectMeta}
		parent.Default()
	}
	// The Job mounts no volume, so any user will do that the namespace admits.
	if user, isAssigned := podspec.AssignedUser(req.Observed, parent.Namespace); isAssigned && s.AssignedUsers {
		parent = observe.WithUser(parent, user)
	}
	cluster := observe.NewCluster(parent, observe.Settings(s))
	adoption := decide.Adoption(&cluster, unclaimed, req.Observed, res)
	res.Release(adoption.FinishedJob)
	res.Want(build.Adoption(&cluster, adoption)...)
}

// Excuse returns the faults that a Cluster with data may go on with: an annotation of CloudNativePG's, which
// changes nothing, and the shared_buffers that it already has. A hold would keep every change from it.
func (s Settings) Excuse(req *Request) field.ErrorList {
	last := specOfData(req.Parent, observe.ReadMemory(req.Observed, req.Parent.Name))
	if last == nil {
		return nil
	}
	var excused field.ErrorList
	for _, fault := range last.Validate() {
		path := fault.Field
		isAnnotation := strings.HasPrefix(path, "metadata.annotations[") && strings.Contains(path, "cnpg.io/")
		if isAnnotation || strings.EqualFold(path, "spec.postgresql.parameters[shared_buffers]") {
			excused = append(excused, fault)
		}
	}
	return excused
}

// unexcused leaves out the faults that [Settings.Excuse] returns.
func (s Settings) unexcused(faults field.ErrorList, req *Request) field.ErrorList {
	if len(faults) == 0 {
		return nil
	}
	excused := sets.New[string]()
	for _, fault := range s.Excuse(req) {
		excused.Insert(fault.Error())
	}
	return slices.DeleteFunc(faults, func(fault *field.Error) bool { return excused.Has(fault.Error()) })
}

// specOfData returns the parent with its last valid spec, or nil if it has none or has no data yet.
func specOfData(parent *v1alpha1.Cluster, memory observe.Memory) *v1alpha1.Cluster {
	if len(memory.FilledClaims) == 0 {
		return nil
	}
	return memory.LastValid(parent)
}
