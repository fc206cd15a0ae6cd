package main

import (
	"encoding/base64"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/statehook/statehook/api"
	"github.com/statehook/statehook/api/v1alpha1"
	"github.com/statehook/statehook/internal/plugin/why"
	"github.com/statehook/statehook/internal/testing/manual"
	mc "github.com/statehook/statehook/metacontroller"
	"github.com/statehook/statehook/metacontroller/hooktest"
	"github.com/statehook/statehook/metacontroller/simulator"
	"github.com/statehook/statehook/sync/database"
)

func example(t *testing.T, name string) string {
	t.Helper()
	content, err := os.ReadFile(filepath.Join(manual.Root(), "examples", name))
	require.NoError(t, err)
	return string(content)
}

// requireNoSecrets looks for each long value of a Secret, but for those that other objects have too.
func (s *site) requireNoSecrets(output string) {
	s.t.Helper()
	checked := 0
	for key := range s.All(mc.Secrets.Resource) {
		for name, value := range hooktest.Get(s.Harness, mc.Secrets, key.Namespace, key.Name).Data {
			if len(value) < 24 || name == "host" {
				continue
			}
			checked++
			isShown := strings.Contains(output, string(value)) ||
				strings.Contains(output, base64.StdEncoding.EncodeToString(value))
			require.False(s.t, isShown, "%s of %s", name, key)
		}
	}
	require.NotZero(s.t, checked)
}

// objectKeys are the kinds of a request, and the objects of each.
type objectKeys struct {
	Children, Related map[string]map[string]struct{}
}

func TestWhyRebuildsMetacontrollersRequestForEveryKind(t *testing.T) {
	t.Parallel()
	_, roleWithoutCluster, _ := strings.Cut(example(t, "database-role.yaml"), "---")
	// The site's clock is an hour behind the plugin's, and no backup may fall due between the two.
	halfADayAway := fmt.Sprintf("0 %d * * *", (time.Now().UTC().Hour()+12)%24)
	scheduled := strings.Replace(example(t, "scheduled-backup.yaml"), "0 3 * * *", halfADayAway, 1)
	s := newSite(t, scheduled+"\n---\n"+example(t, "database.yaml")+
		"\n---\n"+example(t, "cinder.yaml")+"\n---"+roleWithoutCluster+
		"\n---\n"+example(t, "logical-replication.yaml")+"\n---\n"+example(t, "pooler.yaml"))
	s.isPaused = true
	kinds := map[string]bool{}
	for _, parent := range s.Parents() {
		kinds[parent.Kind] = true
		command := fmt.Sprintf("why %s -n %s", parent, parent.Namespace)
		_, sent, err := s.Request(t.Context(), parent)
		require.NoError(t, err)
		rebuilt := s.succeed(command + " --request")
		assert.Equal(t, decode[objectKeys](t, string(sent)), decode[objectKeys](t, rebuilt), command)

		explained := s.succeed(command + " -o json")
		s.requireNoSecrets(rebuilt + explained)
		explanation := decode[why.Explanation](t, explained)
		assert.Empty(t, explanation.Changes, command)
		assert.True(t, meta.IsStatusConditionTrue(explanation.Conditions, api.ConditionReady), explained)
	}
	assert.Len(t, kinds, len(why.Parents()))
	assert.Empty(t, s.writes)
}

func TestWhyShowsWhatWouldBeCreatedChangedAndDeleted(t *testing.T) {
	t.Parallel()
	s := newSite(t, clusterManifest())
	s.isPaused = true
	s.ApplyYAML(clusterManifest("enablePDB: false", "postgresql: {parameters: {work_mem: 9MB}}"))
	s.Delete(simulator.KeyFor(mc.Services.Resource, "demo", "pg-ro"), metav1.DeletePropagationBackground)
	hooktest.Edit(s.Harness, mc.Services, "demo", "pg-rw", func(service *corev1.Service) {
		service.Spec.Ports[0].Port = 1
		service.Labels["added"] = "by someone else"
	})
	hooktest.Edit(s.Harness, mc.Secrets, "demo", "pg-app", func(secret *corev1.Secret) {
		secret.Data["password"] = []byte("a-new-password-of-some-length")
		secret.Annotations["a-tool/copy"] = "a-new-password-of-some-length"
	})
	screen := s.succeed("why pgc pg")
	for _, text := range []string{
		"  create Service/pg-ro\n",
		"  delete PodDisruptionBudget/pg\n",
		`postgresql.parameters.work_mem: "9MB"`,
		"  update Service/pg-rw\n      ~ spec.ports[postgres].port: 1 -> 5432\n",
		"      ~ data.uri\n",
		"The stored status has another reason, AllReady.",
	} {
		assert.Contains(t, screen, text)
	}
	s.requireNoSecrets(screen + s.succeed("why cluster/pg --request") + s.succeed("why cluster/pg -o json"))
	assert.Empty(t, s.writes)
}

func TestWhyNamesAllMissingRights(t *testing.T) {
	t.Parallel()
	s := newSite(t, clusterManifest())
	s.deny("get compositecontrollers", "list secrets", "get secrets", "list storageclasses")
	assert.Equal(t, `the hook's request cannot be rebuilt:
you lack the right to get compositecontrollers.metacontroller.k8s.io
you lack the right to list secrets in the namespace demo
you lack the right to list storageclasses.storage.k8s.io
you lack the right to get secrets in the namespace demo
`, s.fail("why clusters.statehook.dev/pg"))
	assert.Contains(t, s.fail("why pod/pg-1"), `the kind "pod" has no hooks; these have: cluster, backup,`)
	assert.Contains(t, s.fail("why pg"), "usage: kubectl statehook why KIND/NAME")
}

func TestWhyRunsNoSQLAndDoesNotCallABrokenDatabaseReady(t *testing.T) {
	t.Parallel()
	server, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	require.NoError(t, err)
	defer server.Close()
	manifests := example(t, "database.yaml")
	s := newSite(t, strings.Replace(manifests, "postgres.example.com:5432", server.Addr().String(), 1))
	s.isPaused = true
	assert.Contains(t, s.succeed("why database/orders"), "It is taken to succeed, as it last did.")

	hooktest.Edit(s.Harness, database.Databases, "demo", "orders", func(d *v1alpha1.Database) {
		d.Status.Conditions = []metav1.Condition{{Type: "Ready", Status: "False", Reason: "ServerUnreachable"}}
	})
	assert.Regexp(t, `Ready +False +ServerUnreachable`, s.succeed("why database/orders"))

	s.Delete(simulator.KeyFor(database.Databases.Resource, "demo", "orders"), metav1.DeletePropagationBackground)
	explanation := decode[why.Explanation](t, s.succeed("why database/orders -o json"))
	assert.Equal(t, mc.Finalize, explanation.Hook)
	assert.False(t, explanation.Finalized)

	require.NoError(t, server.SetDeadline(time.Now().Add(50*time.Millisecond)))
	_, err = server.Accept()
	require.ErrorIs(t, err, os.ErrDeadlineExceeded, "nothing may have connected")
}
