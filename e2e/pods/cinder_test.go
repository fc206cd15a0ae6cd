//go:build e2e

package pods

import (
	"cmp"
	"context"
	"crypto/rand"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/statehook/statehook/e2e/kube"
	mc "github.com/statehook/statehook/metacontroller"
	"github.com/statehook/statehook/sync/cinder"
	"github.com/statehook/statehook/sync/database"
)

func TestCinderMakesAVolume(t *testing.T) {
	c := newNamespace(t, "cinder")
	site := cinderSite{c, rand.Text(), cmp.Or(os.Getenv("E2E_NFS_SERVER"), "nfs-server."+c.Namespace+".svc.cluster.local")}

	t.Log("MariaDB, RabbitMQ and memcached start, and a Database provides Cinder's login")
	site.apply(t, "cinder-services.yaml")
	c.Kubectl(t, "wait", "--for=condition=Ready", "pod", "--all", "--timeout", kube.Patience.String())
	site.awaitMemcached(t)
	site.provideDatabase(t)

	t.Log("The example becomes Ready")
	c.Apply(t, c.Example(t, "cinder.yaml",
		"localhost/statehook-cinder", image("statehook-cinder"),
		"      name: cinder-database", "      name: cinder-mysql",
		"replace-this-one-too@rabbitmq.demo.svc", site.password+"@rabbitmq."+c.Namespace+".svc",
		"mariadb.demo.svc", "mariadb."+c.Namespace+".svc",
		"nfs-server.demo.svc.cluster.local", site.nfsServer))
	c.AwaitReady(t, cinder.Backends.Resource, "nfs-a")
	c.AwaitReady(t, cinder.Cinders.Resource, "cinder")

	t.Log("A volume is a file on the export")
	api := cinderAPI{c}
	api.awaitPool(t, "cinder@nfs-a#nfs-a")
	volume := api.createVolume(t, `{"size": 1}`)
	require.Equal(t, "1073741824\n", site.shell(t, "stat --format %s /export/volume-"+volume))

	t.Log("Its clone has its bytes, which takes the patched driver")
	const content = "written before the clone"
	site.shell(t, "printf '"+content+"' | dd conv=notrunc of=/export/volume-"+volume)
	clone := api.createVolume(t, `{"size": 1, "source_volid": "`+volume+`"}`)
	require.Equal(t, content, site.shell(t, `head -c 512 /export/volume-`+clone+` | tr -d '\0'`))

	for _, pod := range kube.List(t, c, mc.Pods, "app.kubernetes.io/name=cinder") {
		for _, container := range pod.Status.ContainerStatuses {
			require.Zero(t, container.RestartCount, "restarts of %s", pod.Name)
		}
	}
	requireOutagesRestartNothing(t, c, "cinders.cinder.openstack.c5c3.io/cinder", "cinderbackends.cinder.openstack.c5c3.io/nfs-a")

	t.Log("The volumes and the backend are deleted, and the registry forgets the backend")
	api.deleteVolume(t, clone)
	api.deleteVolume(t, volume)
	require.NotRegexp(t, volume+"|"+clone, site.shell(t, "ls /export"))
	require.Equal(t, "cinder-scheduler\ncinder@nfs-a\n", site.registeredHosts(t))
	c.Kubectl(t, "delete", "cinderbackend/nfs-a", "--timeout", kube.Patience.String())
	require.Equal(t, "cinder-scheduler\n", site.registeredHosts(t))
	c.AwaitReady(t, cinder.Cinders.Resource, "cinder")
}

// cinderSite is what surrounds a Cinder: its servers, its export and the Pod "client".
type cinderSite struct {
	*kube.Client
	password, nfsServer string
}

func (s cinderSite) apply(t *testing.T, file string) {
	t.Helper()
	template, err := os.ReadFile(filepath.Join("testdata", file))
	require.NoError(t, err)
	values := map[string]string{"IMAGE": image("statehook-services:e2e"), "NAMESPACE": s.Namespace, "NFS_SERVER": s.nfsServer, "PASSWORD": s.password}
	s.Apply(t, os.Expand(string(template), func(name string) string { return values[name] }))
}

func (s cinderSite) shell(t *testing.T, script string) string {
	t.Helper()
	return s.Kubectl(t, "exec", "client", "--", "sh", "-ec", script)
}

// awaitMemcached only sees it answer, because Cinder has nothing to cache without Keystone.
func (s cinderSite) awaitMemcached(t *testing.T) {
	t.Helper()
	kube.Eventually(t, func() error {
		_, err := s.Try(t.Context(), "", "exec", "client", "--", "sh", "-c",
			`printf 'version\r\nquit\r\n' | curl -sS --max-time 5 telnet://memcached:11211 | grep ^VERSION`)
		return err
	})
}

func (s cinderSite) provideDatabase(t *testing.T) {
	t.Helper()
	servers := s.In("statehook")
	servers.Apply(t, `{"apiVersion": "v1", "kind": "Secret",
		"metadata": {"name": "`+s.Namespace+`", "labels": {"statehook.dev/server": "true"}},
		"stringData": {"url": "mysql://admin:`+s.password+`@mariadb.`+s.Namespace+`.svc"}}`)
	t.Cleanup(func() {
		_, err := servers.Try(context.WithoutCancel(t.Context()), "", "delete", "secret", s.Namespace)
		require.NoError(t, err)
	})
	s.apply(t, "cinder-database.yaml")
	s.AwaitReady(t, database.Databases.Resource, "cinder")
}

// registeredHosts reads Cinder's service registry. Cinder deletes a row by flagging it.
func (s cinderSite) registeredHosts(t *testing.T) string {
	t.Helper()
	return s.Kubectl(t, "exec", "client", "--", "mariadb", "--host=mariadb", "--user=admin", "--password="+s.password,
		"--skip-column-names", "--execute=SELECT host FROM cinder.services WHERE NOT deleted ORDER BY BINARY host")
}
