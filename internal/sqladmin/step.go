package sqladmin

import (
	"context"
	"fmt"
	"time"
)

// step names one exchange with a server. Its full name starts with the engine, as in "postgresql:drop".
type step string

const (
	stepConnect        step = "connect"
	stepLock           step = "lock"
	stepInspect        step = "inspect"
	stepClaim          step = "claim"
	stepCreateDatabase step = "create-database"
	stepEnableLogin    step = "enable-login"
	stepGrant          step = "grant"
	stepMark           step = "mark"
	stepLogin          step = "login"
	stepSetPassword    step = "set-password"
	stepDisableLogin   step = "disable-login"
	stepEndSessions    step = "end-sessions"
	stepClearTemplate  step = "clear-template"
	stepDropDatabase   step = "drop"
	stepDropRole       step = "drop-role"
	stepUnclaim        step = "unclaim"
)

// lockWaitSeconds bounds every wait for a lock on the server's side: MySQL would go on with a
// statement that the client has given up on.
const lockWaitSeconds = 5

func (s step) timeout() time.Duration {
	switch s {
	case stepConnect, stepLogin:
		return 5 * time.Second
	case stepDropDatabase:
		// A drop that is cancelled leaves an invalid database behind.
		return time.Hour
	}
	return time.Minute
}

// refusal is what it means when the server answers the step with an error.
func (s step) refusal() Reason {
	switch s {
	case stepConnect:
		return AdminRefused
	case stepLogin:
		return LoginRefused
	}
	return StatementFailed
}

// run is the one way to a server. It bounds the step, and turns a driver's error into an [*Error].
func (t Tenant) run(ctx context.Context, name step, do func(context.Context) error) error {
	ctx, cancel := context.WithTimeout(ctx, name.timeout())
	defer cancel()
	err := do(ctx)
	if err == nil || ReasonOf(err) != "" {
		return err
	}
	code, text := serverAnswer(err)
	if code == "" || code == pgCannotConnectNow || code == pgAdminShutdown || code == myServerShutdown {
		if code == "" {
			text = describeOutage(err)
		}
		return fail(Unreachable, "The server at %s cannot be reached: %s.", t.Server.Address(), text)
	}
	return &Error{Reason: name.refusal(), code: code, Message: fmt.Sprintf("The step %s:%s failed: %s (%s).", t.Server.Engine, name, text, code)}
}

// inOrder stops at the first error.
func inOrder(ctx context.Context, actions ...func(context.Context) error) error {
	for _, action := range actions {
		if err := action(ctx); err != nil {
			return err
		}
	}
	return nil
}
