// Package render runs manifests through the hooks in the simulator, and prints what comes of them.
package render

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/statehook/statehook/api"
	"github.com/statehook/statehook/hooks"
	mc "github.com/statehook/statehook/metacontroller"
	"github.com/statehook/statehook/metacontroller/simulator"
)

// Run is a simulated cluster that holds some manifests.
type Run struct {
	// Parents are in the order of the manifests.
	Parents []simulator.Key

	world   *simulator.World
	replies map[simulator.Key][]byte
}

// Load applies the objects to a new simulated cluster.
func Load(objects []*simulator.Object, options hooks.Options, env mc.Env) (*Run, error) {
	kinds := hooks.All(options)
	run := &Run{world: simulator.NewAt(env.Now, kinds...), replies: map[simulator.Key][]byte{}}
	run.world.Rand = env.Rand
	run.world.OnCall = func(call simulator.Call) {
		if call.Hook != mc.Customize {
			run.replies[call.Parent] = call.Response
		}
	}
	var known []string
	for _, kind := range kinds {
		known = append(known, kind.Definition().Parent.Kind+" in "+kind.Definition().Parent.APIVersion)
	}
	for _, object := range objects {
		isParent := slices.Contains(known, object.GetKind()+" in "+object.GetAPIVersion())
		if err := checkTypes(kinds, object); err != nil && !isParent {
			return nil, fmt.Errorf("%s: %w", simulator.KeyOf(object), err)
		}
		key, err := run.world.Apply(object)
		if err != nil {
			return nil, err
		}
		if isParent {
			if err := checkParent(object); err != nil {
				return nil, fmt.Errorf("%s: %w", key, err)
			}
			if !slices.Contains(run.Parents, key) {
				run.Parents = append(run.Parents, key)
			}
		} else if inOurGroups(kinds, object) {
			return nil, fmt.Errorf("%s in %s is unknown; the kinds are %s", key.Kind, key.APIVersion, strings.Join(known, ", "))
		}
	}
	if len(run.Parents) == 0 {
		return nil, fmt.Errorf("the manifests hold nothing to render; the kinds are %s", strings.Join(known, ", "))
	}
	return run, nil
}

func inOurGroups(kinds []mc.Kind, object *simulator.Object) bool {
	return slices.ContainsFunc(kinds, func(kind mc.Kind) bool { return kind.Definition().Parent.Group() == object.GroupVersionKind().Group })
}

// SyncOnce gives every parent its first sync.
func (r *Run) SyncOnce(ctx context.Context) error {
	_, err := r.world.Step(ctx)
	return errors.Join(err, r.invalidSpecs())
}

// Settle pretends that every child succeeds, until nothing changes any more.
func (r *Run) Settle(ctx context.Context) error {
	r.world.Actors = hooks.PretendEverything(r.world)
	return errors.Join(r.world.Settle(ctx), r.invalidSpecs())
}

// Select narrows the output to the parent that "name" or "kind/name" means.
func (r *Run) Select(name string) error {
	matching := slices.DeleteFunc(slices.Clone(r.Parents), func(key simulator.Key) bool {
		return key.Name != name && !strings.EqualFold(key.String(), name)
	})
	if len(matching) == 0 {
		return fmt.Errorf("no parent is called %q; the manifests hold %v", name, r.Parents)
	}
	r.Parents = matching
	return nil
}

// Request returns the body of the next hook call for the first parent.
func (r *Run) Request(ctx context.Context) ([]byte, error) {
	_, body, err := r.world.Request(ctx, r.Parents[0])
	if err != nil {
		return nil, err
	}
	var indented bytes.Buffer
	err = json.Indent(&indented, append(body, '\n'), "", "  ")
	return indented.Bytes(), err
}

// condition is from a parent's last answer. It is nil if that lacks it.
func (r *Run) condition(parent simulator.Key, name string) *metav1.Condition {
	var reply struct {
		Status api.Status `json:"status"`
	}
	if json.Unmarshal(r.replies[parent], &reply) != nil {
		return nil
	}
	return meta.FindStatusCondition(reply.Status.Conditions, name)
}

func (r *Run) invalidSpecs() error {
	var faults []error
	for _, parent := range r.Parents {
		if valid := r.condition(parent, mc.ConditionSpecValid); valid != nil && valid.Status == metav1.ConditionFalse {
			faults = append(faults, fmt.Errorf("%s: %s", parent, valid.Message))
		}
	}
	return errors.Join(faults...)
}
