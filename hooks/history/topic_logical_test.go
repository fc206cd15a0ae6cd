package history_test

import (
	"github.com/statehook/statehook/hooks/history"
	mc "github.com/statehook/statehook/metacontroller"
)

var logicalSabotages = map[string]sabotage{
	"a retained publication is dropped": {
		start:    "requests",
		caughtBy: history.RuleNothingLost,
		before: func(e *exchange) {
			if e.Hook == mc.Finalize && e.request.Parent.GetKind() == "Publication" {
				set(e.request.Parent.Object, "delete", "spec", "publicationReclaimPolicy")
			}
		},
	},
	"a parent goes before its drop": {
		start:    "requests",
		caughtBy: history.RuleDroppedFirst,
		after: func(e *exchange) {
			if e.Hook == mc.Finalize && e.says("Applying") {
				e.leaveOut("Secret")
				e.reply.Finalized = true
			}
		},
	},
	"an edit does not reach the publisher": {
		start:    "requests",
		caughtBy: history.RuleConverges,
		before: func(e *exchange) {
			if e.request.Parent.GetKind() == "Subscription" && e.request.Parent.GetGeneration() > 1 {
				e.replaceInRequest(`"publicationName":"other"`, `"publicationName":"all"`)
			}
		},
	},
}
