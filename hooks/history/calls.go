package history

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"math/rand/v2"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	utiljson "k8s.io/apimachinery/pkg/util/json"

	"github.com/statehook/statehook/hooks"
	"github.com/statehook/statehook/internal/service/sqladmin"
	mc "github.com/statehook/statehook/metacontroller"
	"github.com/statehook/statehook/metacontroller/hooktest"
)

// An audit of every call costs many times the call, so only one history in so many has one.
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

// release is one release of statehook. The releases of a history differ only in their images.
type release struct {
	operatorImage string
	kinds         []mc.Kind
}

// newReleases returns the releases before and after an upgrade.
func newReleases(admin sqladmin.Admin) [2]release {
	var releases [2]release
	for i := range releases {
		options := hooks.Offline()
		options.OperatorImage = fmt.Sprintf("statehook:%d", i+1)
		options.DefaultPostgresImage = fmt.Sprintf("default:17.%d", i)
		options.Admin = admin
		releases[i] = release{operatorImage: options.OperatorImage, kinds: hooks.All(options)}
	}
	return releases
}

// hookService passes Metacontroller's calls to the installed release, and checks the answers.
type hookService struct {
	releases [2]release
	ledger   *ledger
	verdict  *verdict
	// intercept gets each sync and finalize call, and calls counts those that were answered.
	intercept func(Call) (mc.Answer, error)
	calls     *int
	restores  restoreChecker
}

// kinds returns the hooks as Metacontroller sees them, whichever release is installed.
func (s *hookService) kinds() []mc.Kind {
	var kinds []mc.Kind
	for i, kind := range s.releases[0].kinds {
		kinds = append(kinds, servedKind{definition: kind.Definition(), index: i, service: s})
	}
	return kinds
}

// servedKind is the kind at one index of each release's kinds.
type servedKind struct {
	definition mc.Definition
	index      int
	service    *hookService
}

func (k servedKind) Definition() mc.Definition { return k.definition }

func (k servedKind) Call(ctx context.Context, hook mc.Hook, body []byte, env mc.Env) (mc.Answer, error) {
	// A call that is repeated gets the same random bytes.
	var seed [32]byte
	if _, err := io.ReadFull(env.Rand, seed[:]); err != nil {
		return mc.Answer{}, fmt.Errorf("reading a seed: %w", err)
	}
	installed := k.service.releases[k.service.ledger.release]
	forward := func(body []byte) (mc.Answer, error) {
		return installed.kinds[k.index].Call(ctx, hook, body, mc.Env{Now: env.Now, Rand: rand.NewChaCha8(seed)})
	}
	if hook == mc.Customize {
		return forward(body)
	}
	if k.definition.Parent.Kind == kindCluster {
		k.service.restores.recordCall(parentIn(body))
	}
	return k.service.answer(Call{Hook: hook, Body: body, OperatorImage: installed.operatorImage, Forward: forward})
}

func (s *hookService) answer(call Call) (mc.Answer, error) {
	answer, err := s.intercept(call)
	if err != nil {
		return answer, err
	}
	*s.calls++
	if call.Hook == mc.Sync {
		s.checkRefusal(call, answer)
	}
	if s.ledger.audited {
		s.audit(call, answer)
	}
	return answer, nil
}

// checkRefusal requires that the answer to an invalid spec says so.
func (s *hookService) checkRefusal(call Call, answer mc.Answer) {
	invalid := s.ledger.requests.invalidGenerations
	if len(invalid) == 0 {
		return
	}
	if parent := parentIn(call.Body); !invalid[generation{parent.GetUID(), parent.GetGeneration()}] {
		return
	}
	isRefusal := func(c metav1.Condition) bool { return c.Reason == mc.ReasonInvalidSpec }
	if !slices.ContainsFunc(answer.Trouble, isRefusal) {
		s.verdict.fail(RuleRefusedByName, "%s has an invalid spec, and says nothing of it", answer.Parent)
	}
}

// parentIn reads a request only as far as its children, which would take far longer.
func parentIn(body []byte) *object {
	var request struct {
		Parent map[string]any `json:"parent"`
	}
	head, _, _ := bytes.Cut(body, []byte(`,"children":{`))
	_ = utiljson.Unmarshal(slices.Concat(head, []byte("}")), &request)
	return &object{Object: request.Parent}
}

// audit holds an answer to the checker of the hook tests, and requires that a second call gives the same.
func (s *hookService) audit(call Call, answer mc.Answer) {
	// What may be deleted is decided by the ledger.
	checker := hooktest.Checker{MayReleaseAll: true}
	if err := checker.Check(call.Hook, call.Body, answer.Body); err != nil {
		s.verdict.fail(RuleWellFormed, "%v", err)
	}
	again, _ := s.intercept(call)
	if !bytes.Equal(again.Body, answer.Body) {
		s.verdict.fail(RuleFunction, "two answers for %s differ", answer.Parent)
	}
}
