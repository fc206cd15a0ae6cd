package decide

import (
	"strings"

	cinderv1 "github.com/statehook/statehook/api/cinder/v1alpha1"
	"github.com/statehook/statehook/internal/common/usertext"
	mc "github.com/statehook/statehook/metacontroller"
	"github.com/statehook/statehook/sync/cinder/internal/conditions"
	"github.com/statehook/statehook/sync/cinder/internal/config"
	"github.com/statehook/statehook/sync/cinder/internal/observe"
)

// secretReader reads the user's Secrets for one login, and holds a condition for each value that is missing.
type secretReader struct {
	res       *mc.Response
	observed  *mc.Observed
	namespace string
	condition string
	reason    string

	// incomplete is set once a value was missing or refused.
	incomplete bool
}

func newLoginReader(res *mc.Response, cinder *observe.Cinder, reason string) *secretReader {
	return &secretReader{
		res:       res,
		observed:  cinder.Observed,
		namespace: cinder.Namespace,
		condition: conditions.Secrets,
		reason:    reason,
	}
}

// read returns a value as it is, or "" if it is missing.
func (r *secretReader) read(name, key string) string {
	secret := mc.Secrets.Related(r.observed, r.namespace, name)
	switch {
	case secret == nil:
		r.hold("Create the Secret %s, with the key %s.", name, key)
	case len(secret.Data[key]) == 0:
		r.hold("Give the Secret %s a value for the key %s.", name, key)
	default:
		return string(secret.Data[key])
	}
	return ""
}

// hold waits for a value that is missing.
func (r *secretReader) hold(format string, args ...any) {
	r.res.Hold(r.condition, r.reason, format, args...)
	r.incomplete = true
}

// readTrimmed drops the space around a value.
func (r *secretReader) readTrimmed(name, key string) string {
	value := r.read(name, key)
	trimmed := usertext.Trimmed(value)
	if value != "" && trimmed == "" {
		r.hold("Give the Secret %s a value for the key %s.", name, key)
	}
	return trimmed
}

// readPassword warns of a final line break but keeps it, because the server may have been given it too.
func (r *secretReader) readPassword(name, key string) string {
	value := r.read(name, key)
	if strings.HasSuffix(value, "\n") {
		r.res.Warn(conditions.SecretValues, "TrailingNewline",
			"The key %s of Secret %s ends in a line break, which counts as part of the password. "+
				"Remove it if that is not meant.", key, name)
	}
	return value
}

// readCABundle returns the certificates in a value, or "" for a nil reference.
func (r *secretReader) readCABundle(ref *cinderv1.KeyRef) string {
	if ref == nil {
		return ""
	}
	text := r.read(ref.Name, ref.Key)
	if text == "" {
		return ""
	}
	bundle, err := config.ParseCABundle(text)
	if err != nil {
		r.refuse("InvalidCABundle", "Correct the key %s of Secret %s: %v.", ref.Key, ref.Name, err)
	}
	return bundle
}

// refuse stalls on a value that cannot be used.
func (r *secretReader) refuse(reason, format string, args ...any) {
	r.res.Stall(r.condition, reason, format, args...)
	r.incomplete = true
}

// ifComplete returns the values, or nil if any that was read is missing.
func (r *secretReader) ifComplete(values map[string]string) map[string]string {
	if r.incomplete {
		return nil
	}
	return values
}
