package history_test

import (
	"encoding/json"
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/statehook/statehook/api/v1alpha1"
	"github.com/statehook/statehook/hooks/history"
	"github.com/statehook/statehook/internal/contract"
)

var upgradeSabotages = map[string]sabotage{
	"the upgraded instance gets the image of those that serve": {
		start:    "upgrade at its cut-over",
		caughtBy: history.RuleImageFitsData,
		after: func(e *exchange) {
			for _, child := range e.reply.Children {
				if child["kind"] == "Pod" {
					containers, _, _ := unstructured.NestedSlice(child, "spec", "containers")
					postgres, _ := containers[0].(map[string]any)
					postgres["image"] = "postgres:17"
					set(child, containers, "spec", "containers")
				}
			}
		},
	},
	"the primary runs again during the cut-over, and that is overlooked": {
		start:    "upgrade at its cut-over",
		caughtBy: history.RuleNoCommitLeft,
		before:   agreeWithUpgradedCopy,
		after: func(e *exchange) {
			if e.says("CuttingOver") && e.request.Children["Pod.v1"]["demo/pg-101"] == nil {
				e.changeFile(contract.PlanFile, func(plan string) string {
					return strings.Replace(plan, `"upgrade":`, `"ignored":`, 1)
				})
			}
		},
	},
	"a revert of the tag undoes an upgrade": {
		start:    "upgrade that is done",
		caughtBy: history.RuleUndoNeedsWord,
		before: func(e *exchange) {
			config, _ := json.Marshal(e.request.Children["ConfigMap.v1"])
			if match := timeOfUpgrade.FindSubmatch(config); match != nil {
				e.request.Parent.SetAnnotations(map[string]string{v1alpha1.DiscardWritesAnnotation: string(match[1])})
			}
		},
	},
	"the new version goes on in the old archive": {
		start:    "upgrade that is done",
		caughtBy: history.RuleArchivePerMajor,
		after: func(e *exchange) {
			e.changeFile(contract.SpecFile, func(spec string) string {
				return strings.ReplaceAll(spec, "pg.v18", "pg")
			})
		},
	},
	"the old primary's volumes go with the replicas'": {
		start:    "upgrade that is done",
		caughtBy: history.RuleServedVolumesStay,
		after: func(e *exchange) {
			e.reply.Children = slices.DeleteFunc(e.reply.Children, func(child map[string]any) bool {
				kept, _, _ := unstructured.NestedString(child, "metadata", "labels", "statehook.dev/kept")
				return kept != ""
			})
		},
	},
}

var timeOfUpgrade = regexp.MustCompile(`lastUpgrade\\":{\\"at\\":\\"([^\\]+)`)

// agreeWithUpgradedCopy makes the Job's copy seem to end where the primary has stopped last.
func agreeWithUpgradedCopy(e *exchange) {
	for _, pod := range e.request.Children["Pod.v1"] {
		final := contract.ReadReport(pod.GetAnnotations()).Upgrade.Final
		for _, job := range e.request.Children["Job.batch/v1"] {
			report := contract.ReadUpgradeJobReport(job.GetAnnotations())
			if final.IsKnown() && report.Upgraded.IsKnown() {
				report.Upgraded = final
				set(job.Object, report.String(), "metadata", "annotations", contract.UpgradeAnnotation)
			}
		}
	}
}

// changeFile edits a file of the Cluster's ConfigMap in the reply, if that has one.
func (e *exchange) changeFile(name string, change func(string) string) {
	for _, child := range e.reply.Children {
		if text, found, _ := unstructured.NestedString(child, "data", name); found {
			set(child, change(text), "data", name)
		}
	}
}
