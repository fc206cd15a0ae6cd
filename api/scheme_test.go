package api_test

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"reflect"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/runtime/serializer"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/cache"
	"sigs.k8s.io/randfill"

	"github.com/statehook/statehook/api"
	cinderv1 "github.com/statehook/statehook/api/cinder/v1alpha1"
	storev1 "github.com/statehook/statehook/api/objectstore/v1alpha1"
	"github.com/statehook/statehook/api/v1alpha1"
)

// kind is one of statehook's kinds, as a client names it.
type kind struct {
	apiVersion string
	name       string
	plural     string
	object     runtime.Object
}

var kinds = []kind{
	{v1alpha1.APIVersion, "Cluster", "clusters", &v1alpha1.Cluster{}},
	{v1alpha1.APIVersion, "Backup", "backups", &v1alpha1.Backup{}},
	{v1alpha1.APIVersion, "ScheduledBackup", "scheduledbackups", &v1alpha1.ScheduledBackup{}},
	{v1alpha1.APIVersion, "ObjectStore", "objectstores", &storev1.ObjectStore{}},
	{v1alpha1.APIVersion, "ImageCatalog", "imagecatalogs", &v1alpha1.ImageCatalog{}},
	{v1alpha1.APIVersion, "ClusterImageCatalog", "clusterimagecatalogs", &v1alpha1.ClusterImageCatalog{}},
	{v1alpha1.APIVersion, "Database", "databases", &v1alpha1.Database{}},
	{v1alpha1.APIVersion, "DatabaseRole", "databaseroles", &v1alpha1.DatabaseRole{}},
	{v1alpha1.APIVersion, "Pooler", "poolers", &v1alpha1.Pooler{}},
	{v1alpha1.APIVersion, "Publication", "publications", &v1alpha1.Publication{}},
	{v1alpha1.APIVersion, "Subscription", "subscriptions", &v1alpha1.Subscription{}},
	{cinderv1.APIVersion, "Cinder", "cinders", &cinderv1.Cinder{}},
	{cinderv1.APIVersion, "CinderBackend", "cinderbackends", &cinderv1.CinderBackend{}},
	{cinderv1.APIVersion, "CinderBackupBackend", "cinderbackupbackends", &cinderv1.CinderBackupBackend{}},
}

func newScheme(t *testing.T) *runtime.Scheme {
	t.Helper()
	scheme := runtime.NewScheme()
	require.NoError(t, v1alpha1.AddToScheme(scheme))
	require.NoError(t, storev1.AddToScheme(scheme))
	require.NoError(t, cinderv1.AddToScheme(scheme))
	return scheme
}

// newClient returns a client for one API group, whose API server is the handler.
func newClient(t *testing.T, apiVersion string, handler http.HandlerFunc) *rest.RESTClient {
	t.Helper()
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", runtime.ContentTypeJSON)
		handler(w, r)
	}))
	t.Cleanup(server.Close)

	groupVersion, err := schema.ParseGroupVersion(apiVersion)
	require.NoError(t, err)
	config := &rest.Config{Host: server.URL, APIPath: "/apis"}
	config.GroupVersion = &groupVersion
	config.NegotiatedSerializer = serializer.NewCodecFactory(newScheme(t)).WithoutConversion()
	client, err := rest.RESTClientFor(config)
	require.NoError(t, err)
	return client
}

func TestAClientCreatesACluster(t *testing.T) {
	sent := make(chan []byte, 1)
	client := newClient(t, v1alpha1.APIVersion, func(w http.ResponseWriter, r *http.Request) {
		assert.Equal(t, "/apis/statehook.dev/v1alpha1/namespaces/demo/clusters", r.URL.Path)
		body, err := io.ReadAll(r.Body)
		assert.NoError(t, err)
		sent <- body
		fmt.Fprint(w,
			`{"apiVersion": "statehook.dev/v1alpha1", "kind": "Cluster", "status": {"currentPrimary": "pg-1"}}`)
	})

	cluster := &v1alpha1.Cluster{ObjectMeta: metav1.ObjectMeta{Name: "pg"}}
	require.NoError(t, json.Unmarshal([]byte(`{"instances": 3, "storage": {"size": "1Gi"}}`), &cluster.Spec))
	created, err := client.Post().Namespace("demo").Resource("clusters").Body(cluster).Do(t.Context()).Get()
	require.NoError(t, err)

	// The zero value of a field that the user left out would replace its default.
	assert.JSONEq(t, `{"apiVersion": "statehook.dev/v1alpha1", "kind": "Cluster", "metadata": {"name": "pg"},
		"spec": {"instances": 3, "storage": {"size": "1Gi"}}}`, string(<-sent))
	require.IsType(t, cluster, created)
	assert.Equal(t, "pg-1", created.(*v1alpha1.Cluster).Status.CurrentPrimary)
}

// serveListAndWatch lists the object "listed", and then reports the object "watched" as added.
func (k kind) serveListAndWatch(w http.ResponseWriter, r *http.Request) {
	object := func(name string) string {
		return fmt.Sprintf(`{"apiVersion": %q, "kind": %q, "metadata": {"name": %q, "resourceVersion": "2"}}`,
			k.apiVersion, k.name, name)
	}
	switch query := r.URL.Query(); {
	case r.URL.Path != "/apis/"+k.apiVersion+"/namespaces/demo/"+k.plural:
		http.NotFound(w, r)
	case query.Has("sendInitialEvents"):
		// Like an older API server, this one makes the informer ask for a list.
		w.WriteHeader(http.StatusUnprocessableEntity)
	case query.Has("watch"):
		fmt.Fprintf(w, `{"type": "ADDED", "object": %s}`, object("watched"))
		w.(http.Flusher).Flush()
		<-r.Context().Done()
	default:
		fmt.Fprintf(w, `{"apiVersion": %q, "kind": "%sList", "metadata": {"resourceVersion": "1"}, "items": [%s]}`,
			k.apiVersion, k.name, object("listed"))
	}
}

func TestAnInformerListsAndWatchesEveryKind(t *testing.T) {
	for _, kind := range kinds {
		t.Run(kind.name, func(t *testing.T) {
			client := newClient(t, kind.apiVersion, kind.serveListAndWatch)
			source := cache.NewListWatchFromClient(client, kind.plural, "demo", fields.Everything())
			informer := cache.NewSharedInformer(source, kind.object, 0)
			go informer.RunWithContext(t.Context())

			store := informer.GetStore()
			require.Eventually(t, func() bool { return len(store.List()) == 2 }, time.Minute, 10*time.Millisecond)
			assert.ElementsMatch(t, []string{"listed", "watched"}, store.ListKeys())
			for _, object := range store.List() {
				assert.IsType(t, kind.object, object)
			}
		})
	}
}

func TestADeepCopyIsEqualAndSharesNoMemory(t *testing.T) {
	scheme := newScheme(t)
	filler := randfill.NewWithSeed(1).NilChance(0).NumElements(1, 1)
	for _, kind := range kinds {
		for _, name := range []string{kind.name, kind.name + "List"} {
			original, err := scheme.New(schema.FromAPIVersionAndKind(kind.apiVersion, name))
			require.NoError(t, err)
			filler.Fill(original)

			copied := original.DeepCopyObject()
			assert.Equal(t, original, copied)
			assert.Empty(t, sharedMemory(name, reflect.ValueOf(original), reflect.ValueOf(copied)))
		}
	}
}

func TestSharedMemoryIsNoticed(t *testing.T) {
	original := api.Status{Conditions: []metav1.Condition{{Type: api.ConditionReady}}}
	shallow := original
	shared := sharedMemory("Status", reflect.ValueOf(original), reflect.ValueOf(shallow))
	assert.Equal(t, []string{"Status.Conditions"}, shared)
}

// sharedMemory returns the paths of the pointers, slices and maps that two equal values have in common.
func sharedMemory(path string, a, b reflect.Value) []string {
	var shared []string
	switch a.Kind() {
	case reflect.Pointer:
		// Values without a size all have one address, and a time's location is never written to.
		if a.IsNil() || a.Type().Elem().Size() == 0 || a.Type() == reflect.TypeFor[*time.Location]() {
			return nil
		}
		if a.Pointer() == b.Pointer() {
			return []string{path}
		}
		return sharedMemory(path, a.Elem(), b.Elem())
	case reflect.Slice:
		if a.Len() > 0 && a.Pointer() == b.Pointer() {
			return []string{path}
		}
		for i := range a.Len() {
			shared = append(shared, sharedMemory(path+"[]", a.Index(i), b.Index(i))...)
		}
	case reflect.Map:
		if !a.IsNil() && a.Pointer() == b.Pointer() {
			return []string{path}
		}
		for key, value := range a.Seq2() {
			shared = append(shared, sharedMemory(path+"[]", value, b.MapIndex(key))...)
		}
	case reflect.Struct:
		for i := range a.NumField() {
			shared = append(shared, sharedMemory(path+"."+a.Type().Field(i).Name, a.Field(i), b.Field(i))...)
		}
	}
	return shared
}
