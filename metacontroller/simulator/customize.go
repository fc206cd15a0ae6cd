package simulator

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	mc "github.com/statehook/statehook/metacontroller"
)

// customize calls the hook once for each generation of a parent.
func (w *World) customize(ctx context.Context, kind mc.Kind, parent *entry) (*customization, error) {
	remembered, version := w.memories[parent.key], fmt.Sprint(parent.uid, parent.object.GetGeneration(), w.Off)
	if remembered.customization != nil && remembered.version == version {
		return remembered.customization, nil
	}
	made := &customization{version: version, definition: kind.Definition()}
	made.definition.Children = slices.DeleteFunc(slices.Clone(made.definition.Children), func(child mc.Resource) bool { return slices.Contains(w.Off, child.Switch) })
	made.controller, _ = json.Marshal(made.definition.CompositeController())
	answer, err := w.call(ctx, Call{Kind: kind, Hook: mc.Customize, Parent: parent.key, Request: fmt.Appendf(nil, `{"controller":%s,"parent":%s}`, made.controller, parent.json())})
	var reply mc.CustomizeReply
	if err = cmp.Or(err, json.Unmarshal(answer, &reply)); err != nil {
		return nil, err
	}
	readable := made.definition.Reads()
	for _, asked := range reply.RelatedResources {
		index := slices.IndexFunc(readable, func(r mc.Resource) bool { return r.APIVersion == asked.APIVersion && r.Plural == asked.Resource })
		if index < 0 {
			return nil, fmt.Errorf("customize asks for %s, which the controller does not list as related", asked.Resource)
		}
		selector := labels.Everything()
		if asked.LabelSelector != nil {
			if selector, err = metav1.LabelSelectorAsSelector(asked.LabelSelector); err != nil {
				return nil, fmt.Errorf("customize rule for %s: %w", asked.Resource, err)
			}
		}
		made.rules = append(made.rules, rule{asked, kindOfResource(readable[index]), selector})
	}
	remembered.customization = made
	w.memories[parent.key] = remembered
	return made, nil
}
