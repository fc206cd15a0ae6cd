package render

import (
	"context"
	"fmt"
	"reflect"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"

	cinder "github.com/statehook/statehook/api/cinder/v1alpha1"
	"github.com/statehook/statehook/api/v1alpha1"
	"github.com/statehook/statehook/hooks"
	"github.com/statehook/statehook/internal/service/bounded"
	mc "github.com/statehook/statehook/metacontroller"
	"github.com/statehook/statehook/metacontroller/simulator"
	"github.com/statehook/statehook/sync/cluster"
)

// Change is an edit of manifests.
type Change struct {
	From, To []*simulator.Object
	// Prune deletes each object of From that To lacks.
	Prune bool
}

// LoadChange lets the earlier manifests settle, and applies the later ones as kubectl does. The steps start from there.
func LoadChange(ctx context.Context, change Change, options hooks.Options, env mc.Env) (*Run, error) {
	r := newRun(options, env)
	for _, objects := range change.past() {
		if err := r.startFrom(ctx, objects); err != nil {
			return nil, fmt.Errorf("before the change: %w", err)
		}
	}
	earlier := r.applied
	if err := r.apply(change.To); err != nil {
		return nil, err
	}
	for _, key := range r.world.Keys() {
		was := earlier[key]
		is := r.applied[key]
		switch {
		case was != nil && is != nil:
			if field := changedFixedField(was, is); field != "" {
				return nil, fmt.Errorf("%s: spec.%s cannot be changed", key, field)
			}
			r.world.Amend(key, func(stored *simulator.Object) { dropRemovedMetadata(stored, was, is) })
		case was != nil && change.Prune:
			r.journal.pruned = append(r.journal.pruned, key)
			r.world.Delete(key, metav1.DeletePropagationBackground)
		}
	}
	return r, r.requireParents()
}

// past returns the manifests that settle before the change, one after another. A new Cluster would take its
// spec.restore as done, and have nothing to undo. So where undo is in play, that restore is first carried out.
func (c Change) past() [][]*simulator.Object {
	isUndone := func(object *simulator.Object) bool {
		undo, _, _ := unstructured.NestedBool(object.Object, "spec", "restore", "undo")
		return undo && isOfKind(object, cluster.Type.Resource)
	}
	if !slices.ContainsFunc(slices.Concat(c.From, c.To), isUndone) {
		return [][]*simulator.Object{c.From}
	}
	return [][]*simulator.Object{
		clustersWithout(c.From, "spec", "restore"),
		clustersWithout(c.From, "spec", "restore", "undo"),
		c.From,
	}
}

// clustersWithout returns copies of the objects, in which the Clusters lack a field.
func clustersWithout(objects []*simulator.Object, path ...string) []*simulator.Object {
	var copies []*simulator.Object
	for _, object := range objects {
		object = object.DeepCopy()
		if isOfKind(object, cluster.Type.Resource) {
			unstructured.RemoveNestedField(object.Object, path...)
		}
		copies = append(copies, object)
	}
	return copies
}

// startFrom lets the objects settle, and forgets the steps that it took.
func (r *Run) startFrom(ctx context.Context, objects []*simulator.Object) error {
	if err := r.apply(objects); err != nil {
		return err
	}
	r.world.Actors = hooks.PretendEverything(r.world)
	if err := r.world.Settle(ctx); err != nil {
		return err
	}
	r.world.Actors = nil
	r.journal.forgetSteps()
	return nil
}

// dropRemovedMetadata takes off the labels and annotations that a manifest no longer has, as kubectl apply does.
func dropRemovedMetadata(stored, was, is *simulator.Object) {
	stored.SetLabels(withoutRemoved(stored.GetLabels(), was.GetLabels(), is.GetLabels()))
	stored.SetAnnotations(withoutRemoved(stored.GetAnnotations(), was.GetAnnotations(), is.GetAnnotations()))
}

func withoutRemoved(stored, was, is map[string]string) map[string]string {
	for key := range was {
		if _, stays := is[key]; !stays {
			delete(stored, key)
		}
	}
	return stored
}

// fixedFields are those whose change only the API server refuses, by the CRDs' rules. A Cluster's hook knows its own.
var fixedFields = map[string]struct {
	spec   func(*simulator.Object) map[string]any
	fields []string
}{
	"Backup":              {validSpec[v1alpha1.Backup], []string{"cluster", "method"}},
	"ScheduledBackup":     {validSpec[v1alpha1.ScheduledBackup], []string{"cluster"}},
	"Database":            {validSpec[v1alpha1.Database], fixedDatabaseFields},
	"DatabaseRole":        {validSpec[v1alpha1.DatabaseRole], []string{"cluster", "name"}},
	"Pooler":              {validSpec[v1alpha1.Pooler], []string{"cluster"}},
	"Publication":         {validSpec[v1alpha1.Publication], []string{"cluster", "dbname", "name"}},
	"Subscription":        {validSpec[v1alpha1.Subscription], []string{"cluster", "dbname", "name"}},
	"CinderBackend":       {validSpec[cinder.CinderBackend], []string{"cinderRef", "type"}},
	"CinderBackupBackend": {validSpec[cinder.CinderBackupBackend], []string{"cinderRef", "type"}},
}

var fixedDatabaseFields = []string{
	"clusterNamespace", "clusterRef", "collationVersion", "name", "owner", "serverRef", "template",
}

// changedFixedField returns the first of the kind's [fixedFields] that differs, or "".
func changedFixedField(was, is *simulator.Object) string {
	fixed, known := fixedFields[is.GetKind()]
	if !known {
		return ""
	}
	before := fixed.spec(was)
	after := fixed.spec(is)
	if before == nil || after == nil {
		return ""
	}
	for _, field := range fixed.fields {
		if !reflect.DeepEqual(before[field], after[field]) {
			return field
		}
	}
	return ""
}

// validSpec has the defaults applied. It is nil for an object that the API server would not have taken.
func validSpec[T any, P interface {
	*T
	mc.Parent
}](object *simulator.Object) map[string]any {
	parent := P(new(T))
	encoded, err := object.MarshalJSON()
	if err != nil {
		return nil
	}
	if err := bounded.Unmarshal(encoded, parent); err != nil {
		return nil
	}
	parent.Default()
	if len(parent.Validate()) > 0 {
		return nil
	}
	content, _ := runtime.DefaultUnstructuredConverter.ToUnstructured(parent)
	spec, _ := content["spec"].(map[string]any)
	return spec
}
