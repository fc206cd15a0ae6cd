package pgtest

import (
	"net/http"
	"net/http/httptest"
	"path"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/johannesboyne/gofakes3"
	"github.com/johannesboyne/gofakes3/backend/s3mem"
	"github.com/stretchr/testify/require"

	"github.com/statehook/statehook/api/v1alpha1"
	"github.com/statehook/statehook/internal/contract"
	"github.com/statehook/statehook/internal/manager/flow"
)

const bucket = "backups"

var storeKey = v1alpha1.KeyRef{Name: "s3", Key: "key"}

// Store is an S3 server in memory.
type Store struct {
	// Spec has no ServerName.
	Spec *v1alpha1.ObjectStore

	t                 *testing.T
	objects           *s3mem.Backend
	refusing, hanging atomic.Bool
	closedFolder      atomic.Pointer[string]
}

// NewStore starts a server on loopback, with an empty bucket.
func NewStore(t *testing.T) *Store {
	t.Helper()
	s := &Store{t: t, objects: s3mem.New()}
	require.NoError(t, s.objects.CreateBucket(bucket))
	server := httptest.NewServer(s.withFaults(gofakes3.New(s.objects).Server()))
	t.Cleanup(func() {
		s.Mend()
		server.Close()
	})
	key := new(storeKey)
	s.Spec = &v1alpha1.ObjectStore{
		DestinationPath: "s3://" + bucket + "/",
		EndpointURL:     server.URL,
		S3Credentials:   v1alpha1.S3Credentials{AccessKeyID: key, SecretAccessKey: key},
		WAL:             v1alpha1.WALStoreSettings{Compression: "gzip"},
		Data:            v1alpha1.DataStoreSettings{ImmediateCheckpoint: true},
	}
	return s
}

func (s *Store) withFaults(s3 http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		for s.hanging.Load() {
			if flow.Pause(r.Context(), 20*time.Millisecond) != nil {
				return
			}
		}
		closed := s.closedFolder.Load()
		if s.refusing.Load() || (closed != nil && strings.Contains(r.URL.Path+r.URL.Query().Get("prefix"), *closed)) {
			http.Error(w, "<Error><Code>AccessDenied</Code><Message>refused</Message></Error>", http.StatusForbidden)
			return
		}
		s3.ServeHTTP(w, r)
	})
}

// Admit gives a Pod the store's keys, with its next [Pod.WriteInput].
func (s *Store) Admit(p *Pod) {
	for _, ref := range s.Spec.SecretRefs() {
		p.Files[contract.SecretFile(ref)] = []byte("any-key")
	}
}

// Refuse answers every request with 403, until [Store.Mend].
func (s *Store) Refuse() { s.refusing.Store(true) }

// RefuseFolder is [Store.Refuse] for the requests about one server's folder.
func (s *Store) RefuseFolder(serverName string) { s.closedFolder.Store(new(serverName + "/")) }

// Hang answers no request, until [Store.Mend].
func (s *Store) Hang() { s.hanging.Store(true) }

// Mend ends the faults.
func (s *Store) Mend() {
	s.refusing.Store(false)
	s.hanging.Store(false)
	s.closedFolder.Store(nil)
}

// walKeys returns the keys of a server's WAL files, by their names.
func (s *Store) walKeys(serverName string) map[string]string {
	prefix := &gofakes3.Prefix{HasPrefix: true, Prefix: serverName + "/wals/"}
	list, err := s.objects.ListBucket(bucket, prefix, gofakes3.ListBucketPage{})
	require.NoError(s.t, err)
	keys := map[string]string{}
	for _, object := range list.Contents {
		keys[strings.TrimSuffix(path.Base(object.Key), ".gz")] = object.Key
	}
	return keys
}

// HasWAL reports whether a server's archive has the file.
func (s *Store) HasWAL(serverName, name string) bool { return s.walKeys(serverName)[name] != "" }

// DeleteWAL takes a file out of a server's archive, which must have it.
func (s *Store) DeleteWAL(serverName, name string) {
	keys := s.walKeys(serverName)
	require.Contains(s.t, keys, name)
	_, err := s.objects.DeleteObject(bucket, keys[name])
	require.NoError(s.t, err)
}
