//go:build e2e

package kube

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// AuditLog is an API server's audit log, which follows e2e/audit-policy.yaml.
type AuditLog struct {
	Path string
	// Resync, if set, causes syncs where Metacontroller's own period is too long to wait for.
	Resync func()
}

// Activity is what Metacontroller has asked of the API server in one namespace.
type Activity struct {
	// Writes are such as "update secrets/pg-app".
	Writes []string
	// Syncs counts by "plural/name". Metacontroller reads a parent once at the end of each sync.
	Syncs map[string]int
}

// Request is one of Metacontroller's calls to the API server.
type Request struct {
	Verb           string
	ObjectRef      struct{ Resource, Namespace, Name string }
	ResponseStatus struct{ Code int }
	Received       time.Time `json:"requestReceivedTimestamp"`
}

// Object is such as "secrets/pg-app".
func (r Request) Object() string { return r.ObjectRef.Resource + "/" + r.ObjectRef.Name }

// IsWrite is true for a write that was refused, too.
func (r Request) IsWrite() bool { return r.Verb != "get" }

// Requests reads the whole log.
func (l AuditLog) Requests(tb testing.TB) (requests []Request) {
	tb.Helper()
	content, err := os.ReadFile(l.Path)
	require.NoError(tb, err)
	for line := range bytes.Lines(content) {
		if !bytes.HasSuffix(line, []byte("\n")) {
			break // The API server is still writing it.
		}
		var event struct {
			Request
			User struct{ Username string }
		}
		require.NoError(tb, json.Unmarshal(line, &event))
		if strings.HasSuffix(event.User.Username, "metacontroller") {
			requests = append(requests, event.Request)
		}
	}
	return requests
}

// Activity sums up the requests in one namespace.
func (l AuditLog) Activity(t *testing.T, namespace string) Activity {
	t.Helper()
	activity := Activity{Syncs: map[string]int{}}
	for _, request := range l.Requests(t) {
		switch {
		case request.ObjectRef.Namespace != namespace:
			continue
		case request.IsWrite():
			activity.Writes = append(activity.Writes, request.Verb+" "+request.Object())
		default:
			activity.Syncs[request.Object()]++
		}
	}
	return activity
}

// RequireQuiet shows that several resyncs of each parent, given as "plural/name", write nothing.
func (l AuditLog) RequireQuiet(t *testing.T, namespace string, parents ...string) {
	t.Helper()
	// A sync may still be writing, or begin from a cache that lacks the last status. One that has failed is repeated at
	// once, so the count of syncs alone does not show that the cache has caught up.
	l.awaitSyncs(t, namespace, parents, 2)
	time.Sleep(time.Second)
	before := l.awaitSyncs(t, namespace, parents, 1)
	require.NotEmpty(t, before.Writes, "the audit log shows no write at all, so it proves nothing")
	after := l.awaitSyncs(t, namespace, parents, 3)
	require.Empty(t, after.Writes[len(before.Writes):])
}

// awaitSyncs waits until each parent has been synced count more times, and returns all the activity until then.
func (l AuditLog) awaitSyncs(t *testing.T, namespace string, parents []string, count int) (now Activity) {
	t.Helper()
	start := l.Activity(t, namespace)
	Eventually(t, func() error {
		if l.Resync != nil {
			l.Resync()
		}
		now = l.Activity(t, namespace)
		for _, parent := range parents {
			if done := now.Syncs[parent] - start.Syncs[parent]; done < count {
				return fmt.Errorf("%s was synced %d times, not %d", parent, done, count)
			}
		}
		return nil
	})
	return now
}
