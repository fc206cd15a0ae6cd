package history

import (
	"bytes"
	"context"
	"encoding/json"
	"io"
	"math/rand/v2"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	mc "github.com/statehook/statehook/metacontroller"
	"github.com/statehook/statehook/metacontroller/hooktest"
)

// An audit of every call costs many times the call, so only some histories have one.
const auditedOneIn = 50

// Call is a hook call on its way.
type Call struct {
	Hook mc.Hook
	Body []byte
	// OperatorImage is that of the statehook that is installed.
	OperatorImage string
	// Forward is the real hook.
	Forward func(body []byte) (mc.Answer, error)
}

// watchedKind is the installed release's hook.
type watchedKind struct {
	definition mc.Definition
	index      int
	*Runner
}

func (k watchedKind) Definition() mc.Definition { return k.definition }

func (k watchedKind) Call(ctx context.Context, hook mc.Hook, body []byte, env mc.Env) (mc.Answer, error) {
	var seed [32]byte
	if _, err := io.ReadFull(env.Rand, seed[:]); err != nil {
		return mc.Answer{}, err
	}
	forward := func(body []byte) (mc.Answer, error) {
		return k.releases[k.release][k.index].Call(ctx, hook, body, mc.Env{Now: env.Now, Rand: rand.NewChaCha8(seed)})
	}
	call := forward
	if k.Sabotage != nil && hook != mc.Customize {
		call = func(body []byte) (mc.Answer, error) {
			return k.Sabotage(Call{hook, body, operatorImage(k.release), forward})
		}
	}
	answer, err := call(body)
	if err != nil || hook == mc.Customize {
		return answer, err
	}
	if k.Calls++; hook == mc.Sync && len(k.invalid) > 0 {
		k.checkRefusal(body, answer)
	}
	if k.audited {
		// The ledger decides what may go.
		err := (&hooktest.Checker{MayReleaseAll: true}).Check(hook, body, answer.Body)
		k.require(err == nil, RuleWellFormed, "%v", err)
		again, _ := call(body)
		k.require(bytes.Equal(again.Body, answer.Body), RuleFunction, "two answers for %s differ", answer.Parent)
	}
	return answer, nil
}

func (r *Runner) checkRefusal(body []byte, answer mc.Answer) {
	var request struct {
		Parent metav1.PartialObjectMetadata
	}
	// The children come next, and would take far longer to read.
	head, _, _ := bytes.Cut(body, []byte(`,"children":{`))
	_ = json.Unmarshal(append(slices.Clip(head), '}'), &request)
	refused := slices.ContainsFunc(answer.Trouble, func(c metav1.Condition) bool { return c.Reason == mc.ReasonInvalidSpec })
	r.require(refused || !r.invalid[generation{request.Parent.UID, request.Parent.Generation}], RuleRefusedByName, "%s has an invalid spec, and says nothing of it", answer.Parent)
}

func operatorImage(release int) string { return "statehook:" + string(rune('1'+release)) }
