package v1alpha1

import (
	"cmp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"sigs.k8s.io/yaml"

	"github.com/statehook/statehook/api"
)

const (
	minimalCinder = `
metadata: {name: cinder}
spec:
  openStackRelease: "2025.1"
  image: {repository: localhost/cinder, tag: "2025.1"}
  database: {host: db, database: cinder, secretRef: {name: db}}
  messaging: {secretRef: {name: broker}}`
	minimalBackend = `
metadata: {name: nfs-a}
spec: {cinderRef: {name: cinder}, type: NFS, nfs: {server: nfs, path: /volumes}}`
)

var someDigest = "sha256:" + strings.Repeat("a", 64)

// load decodes each document over the one before it, and applies the defaults.
func load[P api.Parent](t *testing.T, parent P, documents ...string) P {
	t.Helper()
	for _, document := range documents {
		require.NoError(t, yaml.UnmarshalStrict([]byte(document), parent))
	}
	parent.Default()
	return parent
}

func refusedFields(parent api.Parent) string {
	var fields []string
	for _, err := range parent.Validate() {
		fields = append(fields, err.Field)
	}
	return strings.Join(fields, " ")
}

func TestCinderValidation(t *testing.T) {
	for change, refused := range map[string]string{
		`{}`: "",
		`metadata: {name: ` + strings.Repeat("c", 43) + `}`:                              "",
		`metadata: {name: ` + strings.Repeat("c", 44) + `}`:                              "metadata.name",
		`metadata: {name: 1st}`:                                                          "metadata.name",
		`spec: {openStackRelease: "2024.2"}`:                                             "spec.openStackRelease",
		`spec: {openStackRelease: "2025.3"}`:                                             "spec.openStackRelease",
		`spec: {image: {tag: ""}}`:                                                       "spec.image.tag",
		`spec: {image: {tag: "", digest: "` + someDigest + `"}}`:                         "",
		`spec: {image: {digest: "sha256:1", pullPolicy: Once}}`:                          "spec.image.digest spec.image.pullPolicy",
		`spec: {database: {host: "fd00::1"}}`:                                            "",
		`spec: {database: {host: "db:3306"}}`:                                            "spec.database.host",
		`spec: {database: {port: 65536, database: "a?b"}}`:                               "spec.database.port spec.database.database",
		`spec: {messaging: {secretRef: {name: "", key: a/b}}}`:                           "spec.messaging.secretRef.name spec.messaging.secretRef.key",
		`spec: {api: {uwsgi: {processes: 0, threads: 0}}}`:                               "spec.api.uwsgi.processes spec.api.uwsgi.threads",
		`spec: {scheduler: {deployment: {replicas: 0}}}`:                                 "spec.scheduler.deployment.replicas",
		`spec: {volume: {deployment: {replicas: 2}}}`:                                    "spec.volume.deployment.replicas",
		`spec: {api: {deployment: {resources: {limits: {cpu: -1}}}}}`:                    "spec.api.deployment.resources.limits[cpu]",
		`spec: {api: {deployment: {resources: {requests: {cpu: 2}, limits: {cpu: 1}}}}}`: "spec.api.deployment.resources.requests[cpu]",
	} {
		assert.Equal(t, refused, refusedFields(load(t, &Cinder{}, minimalCinder, change)), change)
	}
}

func TestBackendValidation(t *testing.T) {
	named := func(backend, cinder string) string {
		return "{metadata: {name: " + backend + "}, spec: {cinderRef: {name: " + cmp.Or(cinder, "cinder") + "}}}"
	}
	for change, refused := range map[string]string{
		named(strings.Repeat("b", 35), strings.Repeat("c", 12)): "",
		named(strings.Repeat("b", 35), strings.Repeat("c", 13)): "metadata.name",
		named(strings.Repeat("b", 36), ""):                      "metadata.name",
		named("nfs.a", ""):                                      "metadata.name",
		named("database", ""):                                   "metadata.name",
		named("nfs-a", `""`):                                    "spec.cinderRef.name",
		`spec: {type: RBD}`:                                     "spec.type",
		`spec: {nfs: null}`:                                     "spec.nfs",
		`spec: {nfs: {path: "/$a#[b]"}}`:                        "",
		`spec: {nfs: {path: "/a b"}}`:                           "spec.nfs.path",
		`spec: {nfs: {path: '/a\b'}}`:                           "spec.nfs.path",
		`spec: {nfs: {server: "a:b", mountOptions: "ro\r"}}`:    "spec.nfs.server spec.nfs.mountOptions",
	} {
		assert.Equal(t, refused, refusedFields(load(t, &CinderBackend{}, minimalBackend, change)), change)
	}
}

func TestDefaultsFollowOtherFields(t *testing.T) {
	spec := load(t, &Cinder{}, minimalCinder, `spec: {api: {uwsgi: {processes: 4}}, scheduler: {deployment: {resources: {}}}}`).Spec
	assert.Equal(t, "Always", spec.Image.PullPolicy)
	assert.Equal(t, "1440Mi", spec.API.Deployment.Resources.Limits.Memory().String())
	assert.Equal(t, &Resources{}, spec.Scheduler.Deployment.Resources)

	image := load(t, &Cinder{}, minimalCinder, `spec: {image: {digest: "`+someDigest+`"}}`).Spec.Image
	assert.Equal(t, "IfNotPresent", image.PullPolicy)
	assert.Equal(t, "localhost/cinder:2025.1@"+someDigest, image.Reference())
}
