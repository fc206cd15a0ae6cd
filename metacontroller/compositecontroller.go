package metacontroller

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// resyncPeriodSeconds bounds how long a parent can miss an event, or a clock-driven change.
const resyncPeriodSeconds = 600

// CompositeController is the part of Metacontroller's kind that statehook uses.
type CompositeController struct {
	metav1.TypeMeta `json:",inline"`
	Metadata        metav1.ObjectMeta `json:"metadata"`
	Spec            controllerSpec    `json:"spec"`
}

type controllerSpec struct {
	GenerateSelector    bool              `json:"generateSelector"`
	ResyncPeriodSeconds int               `json:"resyncPeriodSeconds"`
	ParentResource      resourceRule      `json:"parentResource"`
	ChildResources      []childRule       `json:"childResources"`
	Hooks               map[Hook]hookSpec `json:"hooks,omitempty"`
}

type childRule struct {
	resourceRule
	UpdateStrategy struct {
		Method string `json:"method"`
	} `json:"updateStrategy"`
}

type hookSpec struct {
	Version string `json:"version"`
	Webhook struct {
		URL string `json:"url"`
	} `json:"webhook"`
}

// CompositeController tells Metacontroller about the kind. It has hooks if baseURL is not empty.
func (d Definition) CompositeController(baseURL string) CompositeController {
	spec := controllerSpec{
		GenerateSelector:    true,
		ResyncPeriodSeconds: resyncPeriodSeconds,
		ParentResource:      resourceRule{d.Parent.APIVersion, d.Parent.Plural},
		Hooks:               map[Hook]hookSpec{},
	}
	for _, resource := range d.Children {
		rule := childRule{resourceRule: resourceRule{resource.APIVersion, resource.Plural}}
		// Never Recreate: one field that the API server spells differently would delete a child over and over.
		rule.UpdateStrategy.Method = "InPlace"
		if resource.CreateOnly {
			rule.UpdateStrategy.Method = "OnDelete"
		}
		spec.ChildResources = append(spec.ChildResources, rule)
	}
	for _, hook := range hooks {
		if baseURL != "" {
			target := hookSpec{Version: "v2"}
			target.Webhook.URL = baseURL + d.route(hook)
			spec.Hooks[hook] = target
		}
	}
	return CompositeController{
		TypeMeta: metav1.TypeMeta{APIVersion: "metacontroller.k8s.io/v1alpha1", Kind: "CompositeController"},
		Metadata: metav1.ObjectMeta{Name: d.Name()},
		Spec:     spec,
	}
}

var hooks = []Hook{Sync, Finalize, Customize}

func (d Definition) route(hook Hook) string { return "/" + string(hook) + "/" + d.Parent.Plural }
