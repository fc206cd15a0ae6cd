package convert_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"sigs.k8s.io/yaml"

	"github.com/statehook/statehook/api/v1alpha1"
	"github.com/statehook/statehook/internal/service/convert"
)

const (
	image17 = "imageName: 'postgres:17', "
	bucket  = "destinationPath: 's3://b/', s3Credentials: {inheritFromIAMRole: true}"
)

func move(choice string, files ...string) (text, notes string, err error) {
	conversion := convert.New(kinds)
	if err := conversion.MoveTo(choice); err != nil {
		return "", "", err
	}
	return runIn(conversion, files...)
}

// movedCluster returns the replica, named new, of a Cluster pg with that spec.
func movedCluster(t *testing.T, spec string) (moved v1alpha1.ClusterSpec, notes string) {
	t.Helper()
	text, notes, err := move("new", cluster(spec))
	require.NoError(t, err)
	var replica v1alpha1.Cluster
	require.NoError(t, yaml.UnmarshalStrict([]byte(text), &replica))
	require.Equal(t, "new", replica.Name)
	require.True(t, replica.Spec.IsReplicaCluster())
	require.Empty(t, replica.Spec.ValidateReplicaBootstrap())
	return replica.Spec, notes
}

func TestAMoveWritesOnlyWhatStandsBesideTheOldCluster(t *testing.T) {
	for name, choice := range map[string]string{"move": "shop=store", "kubectl": "store"} {
		text, notes, err := move(choice, fixture(t, name+".yaml"))
		require.NoError(t, err)
		golden(t, name+".moved.golden", text)
		golden(t, name+".moved-notes.golden", notes)
		again, _ := converted(t, text)
		assert.Equal(t, text, again)
	}
}

func TestAMoveNeverArchivesIntoAFolderThatTheOldManifestKnows(t *testing.T) {
	for spec, want := range map[string][2]string{
		"backup: {barmanObjectStore: {" + bucket + "}}":                  {"pg", "new"},
		"backup: {barmanObjectStore: {serverName: v5, " + bucket + "}}":  {"v5", "new"},
		"backup: {barmanObjectStore: {serverName: new, " + bucket + "}}": {"new", "new-statehook"},
		"backup: {barmanObjectStore: {" + bucket + "}}, bootstrap: {recovery: {source: new}}, " +
			"externalClusters: [{name: new, barmanObjectStore: {" + bucket + "}}]": {"pg", "new-statehook"},
	} {
		moved, _ := movedCluster(t, image17+spec)
		require.Len(t, moved.ExternalClusters, 1, spec)
		read, written := moved.ReplicaSource().BarmanObjectStore, moved.Backup.BarmanObjectStore
		assert.Equal(t, want, [2]string{read.ServerName, written.ServerName}, spec)
	}
}

func TestAMoveKeepsThePasswordsInSecretsThatOutliveTheOldCluster(t *testing.T) {
	const role = ", managed: {roles: [{name: shop, login: true, passwordSecret: {name: pg-app}}]}"
	generated, notes := movedCluster(t,
		image17+"enableSuperuserAccess: true, bootstrap: {initdb: {database: shop, options: [--odd]}}"+role)
	assert.Equal(t, "shop", generated.Bootstrap.PgBaseBackup.Database)
	assert.Equal(t, "new-app-login", generated.Bootstrap.PgBaseBackup.Secret.Name)
	assert.Equal(t, "new-app-login", generated.Roles()[0].PasswordSecret.Name)
	assert.Equal(t, "new-superuser-login", generated.SuperuserSecret.Name)
	assert.Contains(t, notes, "of the Secret pg-superuser")

	own, notes := movedCluster(t, image17+"enableSuperuserAccess: true, superuserSecret: {name: root}, "+
		"bootstrap: {initdb: {owner: shop, secret: {name: pg-app}}}"+role)
	assert.Equal(t, "shop", own.Bootstrap.PgBaseBackup.Owner)
	assert.Equal(t, "pg-app", own.Bootstrap.PgBaseBackup.Secret.Name)
	assert.Equal(t, "pg-app", own.Roles()[0].PasswordSecret.Name)
	assert.Equal(t, "root", own.SuperuserSecret.Name)
	assert.NotContains(t, notes, "copy username")
}

func TestAMoveLogsInAsTheOldReplicasDo(t *testing.T) {
	moved, _ := movedCluster(t, image17+"certificates: {serverCASecret: a, serverTLSSecret: b, clientCASecret: c, "+
		"replicationTLSSecret: d}, externalClusters: [{name: pg, connectionParameters: {host: publisher}}]")
	source := moved.ReplicaSource()
	assert.Equal(t, "pg-source", source.Name)
	assert.Equal(t, "pg-rw", source.ConnectionParameters["host"])
	assert.Equal(t, "verify-ca", source.ConnectionParameters["sslmode"])
	assert.Equal(t, []string{"a", "d", "d"}, []string{source.SSLRootCert.Name, source.SSLCert.Name, source.SSLKey.Name})
	assert.Equal(t, "publisher", moved.ExternalCluster("pg").ConnectionParameters["host"])
}

func TestAMoveNamesTheCatalogThatIsNotAmongTheFiles(t *testing.T) {
	_, notes := movedCluster(t,
		"imageCatalogRef: {apiGroup: postgresql.cnpg.io, kind: ImageCatalog, name: a, major: 17}")
	assert.Contains(t, notes, "spec.imageCatalogRef.name: the ImageCatalog a is not among the files")
}

func TestAMoveOfWhatKubectlPrintedIsNotPrunedWithTheOriginal(t *testing.T) {
	const marks = "name: pg, labels: {kustomize.toolkit.fluxcd.io/name: apps, team: shop}, " +
		"annotations: {argocd.argoproj.io/tracking-id: apps}, ownerReferences: [{apiVersion: a/v1, name: apps}], uid: x"
	text, _, err := move("new", strings.Replace(cluster(image17), "name: pg", marks, 1))
	require.NoError(t, err)
	assert.Contains(t, text, "metadata: {name: new, labels: {team: shop}}")
}

func TestAMoveFromPostgreSQL13KeepsItsMD5Logins(t *testing.T) {
	moved, _ := movedCluster(t, "imageName: 'postgres:13.9'")
	assert.Equal(t, []string{"host all all all md5"}, moved.PostgreSQL.PgHBA)
	moved, _ = movedCluster(t, "imageName: 'postgres:14.1'")
	assert.Empty(t, moved.PostgreSQL.PgHBA)
}

func TestAMoveThatCannotWorkSaysWhy(t *testing.T) {
	pg := cluster(image17)
	other := strings.Replace(pg, "name: pg", "name: other", 1)
	pooler := func(name string) string { return object("Pooler", name, "cluster: {name: pg}, pgbouncer: {}") }
	follower := cluster(image17 + "replica: {enabled: true, source: a}")
	for _, bad := range []struct {
		choice string
		files  []string
		want   string
	}{
		{"", []string{pg}, `"" cannot be a Cluster's name`},
		{"New_1", []string{pg}, `"New_1" cannot be a Cluster's name`},
		{"=new", []string{pg}, "write NEW or OLD=NEW"},
		{"pg", []string{pg}, "needs another name than pg"},
		{"pg=other", []string{pg, other}, "needs another name than other"},
		{"new", []string{pg, other}, "the Clusters pg, other; choose one"},
		{"typo=new", []string{pg}, "no Cluster typo of CloudNativePG's, only pg"},
		{"pg=new", []string{pg, pg}, "2 Clusters named pg"},
		{"new", []string{asOurs(pg), pooler("a")}, "no Cluster of CloudNativePG's to move"},
		{"new", []string{cluster("")}, "a replica needs its source's image"},
		{"new", []string{strings.Replace(pg, "name: pg", "", 1)}, "has no metadata.name"},
		{"new", []string{pg, object("objectstore", "a", "")}, `has no kind "objectstore"`},
		{"new", []string{follower}, "a replica cluster is not moved"},
		{"new", []string{pg, pooler("pool"), pooler("pg-pool")}, "would become new-pool, and so would pool"},
	} {
		_, _, err := move(bad.choice, bad.files...)
		assert.ErrorContains(t, err, bad.want)
	}
}
