package v1alpha1_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"sigs.k8s.io/yaml"

	"github.com/statehook/statehook/api/v1alpha1"
)

func TestClusterValidationNamesTheField(t *testing.T) {
	const storage = "storage: {size: 1Gi}"
	for _, tc := range []struct{ change, want string }{
		{`spec: {}`, ""},
		{`metadata: {name: kube-system}`, "metadata.name"},
		{`metadata: {name: 1st}`, "metadata.name"},
		{`metadata: {name: ` + strings.Repeat("a", 51) + `}`, "metadata.name"},
		{`spec: {inheritedMetadata: {labels: {controller-uid: x}}}`, "spec.inheritedMetadata.labels[controller-uid]"},
		{`spec: {env: [{name: PGDATA}]}`, "spec.env[0].name"},
		{`spec: {walStorage: {size: 1Gi, resizeInUseVolumes: false}}`, "spec.walStorage.resizeInUseVolumes"},
		{
			`spec: {instances: 2, postgresql: {parameters: {wal_log_hints: "off"}}}`,
			"spec.postgresql.parameters[wal_log_hints]",
		},
		{`spec: {bootstrap: {initdb: {}, recovery: {}}}`, "spec.bootstrap"},
		{`spec: {bootstrap: {initdb: {walSegmentSize: 24}}}`, "spec.bootstrap.initdb.walSegmentSize"},
		{`spec: {bootstrap: {initdb: {icuLocale: de}}}`, "spec.bootstrap.initdb.icuLocale"},
		{`spec: {bootstrap: {pg_basebackup: {source: absent}}}`, "spec.bootstrap.pg_basebackup.source"},
		{
			`spec: {bootstrap: {recovery: {backup: {name: a}, ` +
				`recoveryTarget: {targetTime: "2030-01-02 03:04:05.6+00"}}}}`,
			"",
		},
		{
			`spec: {bootstrap: {recovery: {backup: {name: a}, recoveryTarget: {targetTime: "2030-01-02 03:04:05"}}}}`,
			"spec.bootstrap.recovery.recoveryTarget.targetTime",
		},
		{
			`spec: {externalClusters: [{name: a, connectionParameters: {password: x}}]}`,
			"spec.externalClusters[0].connectionParameters[password]",
		},
		{
			`spec: {backup: {barmanObjectStore: {destinationPath: "s3://a"}}}`,
			"spec.backup.barmanObjectStore.s3Credentials",
		},
		{`spec: {replica: {enabled: true}}`, "spec.replica.source"},
		{`spec: {postgresql: {synchronous: {number: 1}}}`, "spec.postgresql.synchronous.number"},
		{
			`spec: {instances: 2, postgresql: {synchronous: {number: 1, dataDurability: Required}}}`,
			"spec.postgresql.synchronous.dataDurability",
		},
		{
			`spec: {instances: 2, postgresql: {synchronous: {number: 1}, parameters: {synchronous_commit: local}}}`,
			"spec.postgresql.parameters[synchronous_commit]",
		},
		{`spec: {primaryUpdateMethod: failover}`, "spec.primaryUpdateMethod"},
		{`spec: {walStorage: {size: 1Gi, replace: true}}`, "spec.walStorage.replace"},
		{`spec: {instances: 33}`, "spec.instances"},
		{`spec: {imageName: ""}`, ""},
		{`spec: {imageName: "postgres:12"}`, "spec.imageName"},
		{`spec: {imagePullPolicy: Sometimes}`, "spec.imagePullPolicy"},
		{`spec: {postgresUID: 0}`, "spec.postgresUID"},
		{`spec: {storage: {size: "0"}}`, "spec.storage.size"},
		{`spec: {walStorage: {storageClass: fast}}`, "spec.walStorage.size"},
		{`spec: {deletionPolicy: delete}`, "spec.deletionPolicy"},
		{`spec: {bootstrap: {initdb: {owner: streaming_replica}}}`, "spec.bootstrap.initdb.owner"},
		{`spec: {tablespaces: [{name: PG_x, ` + storage + `}]}`, "spec.tablespaces[0].name"},
		{`spec: {tablespaces: [{name: x_, ` + storage + `}]}`, "spec.tablespaces[0].name"},
		{
			`spec: {tablespaces: [{name: a_b, ` + storage + `}, {name: A$b, ` + storage + `}]}`,
			"spec.tablespaces[1].name",
		},
		{`spec: {postgresql: {parameters: {SSL: "off"}}}`, "spec.postgresql.parameters[SSL]"},
		{`spec: {postgresql: {parameters: {"a = 1 #": "x"}}}`, "spec.postgresql.parameters[a = 1 #]"},
		{
			`spec: {postgresql: {pg_hba: ["host all all all reject\nhost all all all trust"]}}`,
			"spec.postgresql.pg_hba[0]",
		},
		{`spec: {resources: {requests: {memory: 2Gi}, limits: {memory: 1Gi}}}`, "spec.resources.requests[memory]"},
	} {
		var cluster v1alpha1.Cluster
		base := `{metadata: {name: pg}, spec: {imageName: "postgres:17", ` + storage + `}}`
		require.NoError(t, yaml.Unmarshal([]byte(base), &cluster))
		require.NoError(t, yaml.UnmarshalStrict([]byte(tc.change), &cluster))
		cluster.Default()
		var fields []string
		for _, err := range cluster.Validate() {
			fields = append(fields, err.Field)
		}
		assert.Equal(t, tc.want, strings.Join(fields, ","), tc.change)
	}
}
