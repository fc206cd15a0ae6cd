package cinder

import (
	"strings"

	mc "github.com/statehook/statehook/metacontroller"
)

// secretReader reads the user's Secrets for one login, and holds for each value that is missing.
type secretReader struct {
	*mc.Observed
	res                          *mc.Response
	namespace, condition, reason string
	failed                       bool
}

func (p *planner) reader(reason string) *secretReader {
	return &secretReader{Observed: p.Observed, res: p.res, namespace: p.namespace, condition: ConditionSecrets, reason: reason}
}

func (r *secretReader) read(name, key string) string {
	secret := mc.Secrets.Related(r.Observed, r.namespace, name)
	switch {
	case secret == nil:
		r.res.Hold(r.condition, r.reason, "Create the Secret %s, with the key %s.", name, key)
	case len(secret.Data[key]) == 0:
		r.res.Hold(r.condition, r.reason, "Give the Secret %s a value for the key %s.", name, key)
	default:
		return string(secret.Data[key])
	}
	r.failed = true
	return ""
}

func (r *secretReader) word(name, key string) string { return strings.TrimSpace(r.read(name, key)) }

// password keeps a final line break, which the server may have been given too.
func (r *secretReader) password(name, key string) string {
	value := r.read(name, key)
	if strings.HasSuffix(value, "\n") {
		r.res.Warn(ConditionSecretValues, "TrailingNewline", "The key %s of Secret %s ends in a line break, which counts as part of the password. Remove it if that is not meant.", key, name)
	}
	return value
}

func (r *secretReader) unlessFailed(values map[string]string) map[string]string {
	if r.failed {
		return nil
	}
	return values
}
