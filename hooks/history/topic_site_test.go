package history_test

import (
	"encoding/json"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/statehook/statehook/api/v1alpha1"
	"github.com/statehook/statehook/hooks/history"
	"github.com/statehook/statehook/internal/contract"
)

var siteSabotages = map[string]sabotage{
	"the word for an earlier promotion counts": {
		start:    "replica cluster with an old word",
		caughtBy: history.RuleLossNeedsWord,
		after: func(e *exchange) {
			if e.request.Parent.GetAnnotations()[v1alpha1.AcceptLossAnnotation] != "" {
				e.changeSitePlan(func(plan *contract.SitePlan) { plan.AcceptLoss = plan.IsPromoting() })
			}
		},
	},
	"a promotion is not passed on": {
		start:    "replica cluster",
		caughtBy: history.RuleSiteHasRole,
		before: func(e *exchange) {
			set(e.request.Parent.Object, map[string]any{"source": "east"}, "spec", "replica")
		},
	},
}

func (e *exchange) changeSitePlan(change func(*contract.SitePlan)) {
	for _, child := range e.reply.Children {
		text, _, _ := unstructured.NestedString(child, "data", contract.PlanFile)
		var plan contract.Plan
		if json.Unmarshal([]byte(text), &plan) != nil {
			continue
		}
		change(&plan.Site)
		changed, _ := json.Marshal(plan)
		set(child, string(changed), "data", contract.PlanFile)
	}
}
