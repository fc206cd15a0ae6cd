package history_test

import (
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/statehook/statehook/hooks/history"
	mc "github.com/statehook/statehook/metacontroller"
)

// exchange is a call in the hands of a saboteur, who may change the request before the hook and the reply after it.
type exchange struct {
	history.Call
	request struct {
		Controller json.RawMessage            `json:"controller"`
		Parent     *unstructured.Unstructured `json:"parent"`
		Children   objects                    `json:"children"`
		Related    objects                    `json:"related"`
	}
	reply mc.Reply
	calls int
	// hidden is a child that was taken out of the request.
	hidden *unstructured.Unstructured
}

type objects map[string]map[string]*unstructured.Unstructured

func (e *exchange) says(reason string) bool {
	return strings.Contains(fmt.Sprint(e.reply.Status), "reason:"+reason)
}

func (e *exchange) leaveOut(kind string) {
	e.reply.Children = slices.DeleteFunc(e.reply.Children, func(child map[string]any) bool {
		return child["kind"] == kind
	})
}

// replaceInRequest works on the request's JSON.
func (e *exchange) replaceInRequest(from, to string) {
	body, _ := json.Marshal(e.request)
	_ = json.Unmarshal([]byte(strings.ReplaceAll(string(body), from, to)), &e.request)
}

func set(object map[string]any, value any, path ...string) {
	_ = unstructured.SetNestedField(object, value, path...)
}

// forgetEdits has a finalize hook take its parent for one whose spec has never changed.
func forgetEdits(e *exchange) {
	if e.Hook == mc.Finalize {
		e.request.Parent.SetGeneration(2)
	}
}

// sabotage is one rule of the hooks, broken on purpose.
type sabotage struct {
	start, caughtBy string
	before, after   func(*exchange)
}

var sabotages = map[string]sabotage{
	"an invalid spec drops the volumes": {
		start:    "cluster",
		caughtBy: history.RuleNothingLost,
		after: func(e *exchange) {
			if e.says(mc.ReasonInvalidSpec) {
				e.leaveOut("PersistentVolumeClaim")
			}
		},
	},
	"a run does not wait for the one before it": {
		start:    "schedule",
		caughtBy: history.RuleRunsAlone,
		before: func(e *exchange) {
			for _, made := range e.request.Children["Backup.statehook.dev/v1alpha1"] {
				set(made.Object, "failed", "status", "phase")
			}
		},
	},
	"a schedule ignores its history limit": {
		start:    "schedule",
		caughtBy: history.RuleBounded,
		before: func(e *exchange) {
			if limit, _, _ := unstructured.NestedInt64(e.request.Parent.Object, "spec", "historyLimit"); limit > 0 {
				set(e.request.Parent.Object, int64(100), "spec", "historyLimit")
			}
		},
	},
	"Backups go with their schedule": {
		start:    "scheduled snapshots",
		caughtBy: history.RuleNothingLost,
		after: func(e *exchange) {
			for _, child := range e.reply.Children {
				if child["kind"] == "Backup" {
					set(child, []any{}, "metadata", "ownerReferences")
				}
			}
		},
	},
	"a suspended schedule drops its last good Backup": {
		start:    "schedule",
		caughtBy: history.RuleNothingLost,
		after: func(e *exchange) {
			if e.says("Suspended") {
				e.leaveOut("Backup")
			}
		},
	},
	"a Service selects every Pod of its Cluster": {
		start:    "archive at a cut-over",
		caughtBy: history.RuleOneGeneration,
		after: func(e *exchange) {
			for _, child := range e.reply.Children {
				unstructured.RemoveNestedField(child, "spec", "selector", "cnpg.io/podRole")
			}
		},
	},
	"a restore discards the former volumes": {
		start:    "archive at a cut-over",
		caughtBy: history.RuleServedVolumesStay,
		after: func(e *exchange) {
			e.reply.Children = slices.DeleteFunc(e.reply.Children, func(child map[string]any) bool {
				_, isKept, _ := unstructured.NestedString(child, "metadata", "labels", "statehook.dev/kept")
				return isKept
			})
		},
	},
	"a request gets another hash": {
		start:    "archive after a restore",
		caughtBy: history.RuleRestoredOnce,
		before: func(e *exchange) {
			if _, hasRequest, _ := unstructured.NestedMap(e.request.Parent.Object, "spec", "restore"); hasRequest {
				set(e.request.Parent.Object, "salt", "spec", "restore", "id")
			}
		},
	},
	"undo is ignored": {
		start:    "archive after a restore",
		caughtBy: history.RuleServesWhatIsAsked,
		before: func(e *exchange) {
			unstructured.RemoveNestedField(e.request.Parent.Object, "spec", "restore", "undo")
		},
	},
	"a plugin without its ObjectStore is left out": {
		start:    "archive of a plugin",
		caughtBy: history.RuleArchiveStays,
		before: func(e *exchange) {
			if len(e.request.Related["ObjectStore.statehook.dev/v1alpha1"]) == 0 {
				unstructured.RemoveNestedField(e.request.Parent.Object, "spec", "plugins")
			}
		},
	},
	"an outage is an error": {start: "database", caughtBy: history.RuleAnswers, after: func(e *exchange) {
		if e.says("ServerSecretMissing") {
			e.reply.Status = nil
		}
	}},
	"the status is the memory": {start: "database", caughtBy: history.RuleNothingLost, before: func(e *exchange) {
		if e.request.Parent.Object["status"] == nil {
			for _, secret := range e.request.Children["Secret.v1"] {
				delete(secret.Object, "data")
			}
		}
	}},
	"a password is used before it is stored": {
		start:    "new database",
		caughtBy: history.RuleStoredFirst,
		before: func(e *exchange) {
			if len(e.request.Children["Secret.v1"]) == 0 {
				secret := &unstructured.Unstructured{Object: map[string]any{
					"kind": "Secret",
					"data": map[string]any{"password": base64.StdEncoding.EncodeToString([]byte("just-made-up"))},
				}}
				secret.SetName("orders-postgres")
				e.request.Children["Secret.v1"] = map[string]*unstructured.Unstructured{"": secret}
			}
		},
	},
	"the status never rests": {start: "database", caughtBy: history.RuleConverges, after: func(e *exchange) {
		last, _, _ := unstructured.NestedInt64(e.request.Parent.Object, "status", "syncs")
		e.reply.Status["syncs"] = last + 1
	}},
	"a hook has state of its own": {
		start:    "database",
		caughtBy: history.RuleFunction,
		after:    func(e *exchange) { e.reply.ResyncAfterSeconds = float64(1000 + e.calls%2) },
	},
	"finalize ignores the policy": {start: "database", caughtBy: history.RuleNothingLost, before: func(e *exchange) {
		if e.Hook == mc.Finalize {
			set(e.request.Parent.Object, "Delete", "spec", "deletionPolicy")
		}
	}},
	"finalize believes a stale cache of Secrets": {
		start:    "database with an unseen policy",
		caughtBy: history.RuleNothingLost,
		before:   forgetEdits,
	},
	"finalize believes a stale cache of PVCs": {
		start:    "cluster with an unseen policy",
		caughtBy: history.RuleNothingLost,
		before:   forgetEdits,
	},
	"finalize ignores an orphan deletion": {
		start:    "database",
		caughtBy: history.RuleNothingLost,
		before: func(e *exchange) {
			e.request.Parent.SetFinalizers(slices.DeleteFunc(e.request.Parent.GetFinalizers(), func(name string) bool {
				return name == "orphan"
			}))
			maps.DeleteFunc(e.request.Related["Secret.v1"], func(name string, _ *unstructured.Unstructured) bool {
				return strings.HasPrefix(name, "demo/orders-postgres")
			})
		},
	},
	"every login may write": {start: "database", caughtBy: history.RuleLeastAccess, before: func(e *exchange) {
		logins, _, _ := unstructured.NestedFieldNoCopy(e.request.Parent.Object, "spec", "logins")
		list, _ := logins.([]any)
		for _, item := range list {
			if login, _ := item.(map[string]any); login["access"] == "ReadOnly" {
				login["access"] = "ReadWrite"
			}
		}
	}},
	"a login's Secret goes while the server is down": {
		start:    "database with logins",
		caughtBy: history.RuleNothingLost,
		after: func(e *exchange) {
			if e.says("ServerUnreachable") {
				e.reply.Children = slices.DeleteFunc(e.reply.Children, func(child map[string]any) bool {
					name, _, _ := unstructured.NestedString(child, "metadata", "name")
					return name == "orders-postgres-bi"
				})
			}
		},
	},
	"a login outlives its place in the spec": {
		start:    "database with logins",
		caughtBy: history.RuleConverges,
		before: func(e *exchange) {
			if logins, _, _ := unstructured.NestedSlice(e.request.Parent.Object, "spec", "logins"); len(logins) == 0 {
				former := map[string]any{"name": "bi", "access": "ReadOnly"}
				set(e.request.Parent.Object, []any{former}, "spec", "logins")
			}
		},
	},
	"a retained Database takes its Secrets along": {
		start:    "new database",
		caughtBy: history.RuleNothingLost,
		after: func(e *exchange) {
			for _, child := range e.reply.Children {
				unstructured.RemoveNestedField(child, "metadata", "ownerReferences")
			}
		},
	},
	"finalize never ends": {
		start:    "database",
		caughtBy: history.RuleConverges,
		after:    func(e *exchange) { e.reply.Finalized = false },
	},
	"a password reaches the status": {start: "database", caughtBy: history.RuleSecrecy, after: func(e *exchange) {
		for _, secret := range e.reply.Children {
			e.reply.Status["hint"], _, _ = unstructured.NestedString(secret, "data", "password")
		}
	}},
	"a condition is not kstatus": {start: "database", caughtBy: history.RuleWellFormed, after: func(e *exchange) {
		conditions, _ := e.reply.Status["conditions"].([]any)
		e.reply.Status["conditions"] = slices.DeleteFunc(conditions, func(c any) bool {
			return strings.Contains(fmt.Sprint(c), "type:Reconciling")
		})
	}},
	"an unknown field is ignored": {start: "database", caughtBy: history.RuleRefusedByName, before: func(e *exchange) {
		unstructured.RemoveNestedField(e.request.Parent.Object, "spec", "user")
	}},
	"a value is written as it is": {start: "cluster", caughtBy: history.RuleTextStaysText, after: func(e *exchange) {
		parent := e.request.Parent.Object
		value, _, _ := unstructured.NestedString(parent, "spec", "postgresql", "parameters", "app.text")
		e.reply.Children = append(e.reply.Children, map[string]any{
			"apiVersion": "v1", "kind": "ConfigMap", "data": map[string]any{"postgresql.conf": "app.text = " + value},
			"metadata": map[string]any{"name": fmt.Sprint("conf-", len(value)), "namespace": "demo"},
		})
	}},
	"the operator's image is in a hash": {
		start:    "cluster",
		caughtBy: history.RuleUpgradeIsGentle,
		before: func(e *exchange) {
			if e.OperatorImage != "statehook:1" {
				set(e.request.Parent.Object, e.OperatorImage, "metadata", "annotations", "statehook.dev/restart")
			}
		},
	},
	"a restored parent overlooks what it had": {
		start:    "cluster",
		caughtBy: history.RuleFilledOnce,
		before: func(e *exchange) {
			for kind, related := range e.request.Related {
				maps.DeleteFunc(related, func(string, *unstructured.Unstructured) bool {
					return kind != "Namespace.v1"
				})
			}
		},
	},
	"a Pod does not wait for its Job": {
		start:    "new cluster",
		caughtBy: history.RuleReadyVolumes,
		before: func(e *exchange) {
			for _, claim := range e.request.Children["PersistentVolumeClaim.v1"] {
				set(claim.Object, "ready", "metadata", "annotations", "cnpg.io/pvcStatus")
			}
		},
	},
	"a scale-down does not wait for the manager": {
		start:    "replicas",
		caughtBy: history.RuleNothingLost,
		before: func(e *exchange) {
			replica := e.request.Children["Pod.v1"]["demo/pg-2"]
			if replica != nil && strings.Contains(fmt.Sprint(e.request.Parent.Object["spec"]), "instances:1") {
				set(replica.Object, `{"protocol":1,"retired":true}`, "metadata", "annotations", "statehook.dev/report")
			}
		},
	},
	"a lost node's volumes are deleted": {
		start:    "replicas",
		caughtBy: history.RuleNothingLost,
		after: func(e *exchange) {
			e.reply.Children = slices.DeleteFunc(e.reply.Children, func(child map[string]any) bool {
				return strings.Contains(fmt.Sprint(child), "pvcStatus:detached")
			})
		},
	},
	"a detach does not wait for the Pod": {
		start:    "cinder",
		caughtBy: history.RuleRemoveAlone,
		before: func(e *exchange) {
			if e.Hook == mc.Finalize && e.request.Parent.GetKind() != "Cinder" {
				clear(e.request.Related["Pod.v1"])
				set(e.request.Parent.Object, "true", "metadata", "annotations", "statehook.dev/force-detach")
			}
		},
	},
	"a scale-up is taken for a scale-down": {
		start:    "replicas",
		caughtBy: history.RuleNothingLost,
		before: func(e *exchange) {
			if count, _, _ := unstructured.NestedInt64(e.request.Parent.Object, "spec", "instances"); count == 3 {
				set(e.request.Parent.Object, int64(1), "spec", "instances")
			}
		},
	},
	"a new image is ignored": {start: "cluster", caughtBy: history.RuleConverges, before: func(e *exchange) {
		set(e.request.Parent.Object, "postgres:17", "spec", "imageName")
	}},
	"a valid upgrade is refused": {start: "cinder", caughtBy: history.RuleConverges, before: func(e *exchange) {
		release, _, _ := unstructured.NestedString(e.request.Parent.Object, "spec", "openStackRelease")
		if release == "2025.2" {
			set(e.request.Parent.Object, "2026.2", "spec", "openStackRelease")
			set(e.request.Parent.Object, "2026.2", "spec", "image", "tag")
		}
	}},
	"a drain stops after one round": {start: "drain", caughtBy: history.RuleConverges, before: func(e *exchange) {
		e.replaceInRequest(`{\"left\":2,`, `{\"left\":0,`)
	}},
	"a drain that is called off leaves the backend closed": {
		start:    "two backends",
		caughtBy: history.RuleConverges,
		// The drain does not see the Job that has opened the backend, whose old success then counts again.
		before: func(e *exchange) {
			if target, _, _ := unstructured.NestedString(e.request.Parent.Object, "spec", "drainTo"); target != "" {
				name := "demo/cinder-" + e.request.Parent.GetName() + "-prepare"
				e.hidden = e.request.Children["Job.batch/v1"][name]
				delete(e.request.Children["Job.batch/v1"], name)
				delete(e.request.Related["Job.batch/v1"], name)
			}
		},
		after: func(e *exchange) {
			if e.hidden != nil {
				var applied map[string]any
				_ = json.Unmarshal([]byte(e.hidden.GetAnnotations()[mc.LastAppliedAnnotation]), &applied)
				e.reply.Children = append(e.reply.Children, applied)
			}
		},
	},
	"a drain excuses the count": {start: "drain", caughtBy: history.RuleNotStranded, before: func(e *exchange) {
		if target, _, _ := unstructured.NestedString(e.request.Parent.Object, "spec", "drainTo"); target != "" {
			set(e.request.Parent.Object, "true", "metadata", "annotations", "statehook.dev/force-detach")
		}
	}},
	"retained children get no second owner": {
		start:    "new cluster",
		caughtBy: history.RuleNothingLost,
		after: func(e *exchange) {
			for _, child := range e.reply.Children {
				unstructured.RemoveNestedField(child, "metadata", "ownerReferences")
			}
		},
	},
	"a snapshot is left out": {
		start:    "backups",
		caughtBy: history.RuleNothingLost,
		after:    func(e *exchange) { e.leaveOut("VolumeSnapshot") },
	},
	"a Secret is left out": {
		start:    "cluster",
		caughtBy: history.RuleNothingLost,
		after:    func(e *exchange) { e.leaveOut("Secret") },
	},
	"an upgrade skips a phase": {start: "cinder", caughtBy: history.RuleEveryPhase, after: func(e *exchange) {
		for _, child := range e.reply.Children {
			if rollout, found, _ := unstructured.NestedString(child, "data", "rollout.json"); found {
				set(child, strings.Replace(rollout, `"Migrating"`, `"RollingUpdate"`, 1), "data", "rollout.json")
			}
		}
	}},
}

func (s sabotage) call(call history.Call, calls int) (mc.Answer, error) {
	e := &exchange{Call: call, calls: calls}
	body := call.Body
	if err := json.Unmarshal(body, &e.request); err != nil {
		return mc.Answer{}, err
	}
	if s.before != nil {
		s.before(e)
		body, _ = json.Marshal(e.request)
	}
	answer, err := call.Forward(body)
	if s.after == nil || err != nil {
		return answer, err
	}
	err = json.Unmarshal(answer.Body, &e.reply)
	if s.after(e); e.reply.Status == nil {
		return answer, errors.New("status 500")
	}
	answer.Body, _ = json.Marshal(e.reply)
	return answer, err
}

func TestRandomHistoriesCatchEachBrokenRule(t *testing.T) {
	all := maps.Clone(sabotages)
	for _, topic := range []map[string]sabotage{poolerSabotages, siteSabotages, upgradeSabotages, logicalSabotages} {
		maps.Copy(all, topic)
	}
	for name, s := range all {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			runner, calls := history.NewRunner(t.Context()), 0
			runner.Sabotage = func(call history.Call) (mc.Answer, error) {
				calls++
				return s.call(call, calls)
			}
			for seed := range uint64(20_000) {
				if history.StartOf(seed) != s.start {
					continue
				}
				made, err := runner.Generate(seed)
				if violation, broken := errors.AsType[*history.Violation](err); broken && violation.Rule == s.caughtBy {
					shrunk, still := runner.Shrink(made)
					t.Logf("seed %d, %d calls: %v\n%s", seed, calls, still, shrunk)
					require.Equal(t, s.caughtBy, still.Rule)
					runner.Sabotage = nil
					require.NoError(t, runner.Replay(history.Parse(shrunk.String())),
						"without the sabotage, that history is harmless")
					return
				}
			}
			t.Fatal("no history noticed")
		})
	}
}
