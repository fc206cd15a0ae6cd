package v1alpha1_test

import (
	"encoding/base64"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"sigs.k8s.io/yaml"

	"github.com/statehook/statehook/api/v1alpha1"
)

var demotionToken = v1alpha1.DemotionToken{SystemID: "7", Timeline: "2", RedoLSN: "0/5000028"}.Encode()

// siteWith returns the Cluster west, which knows east.
func siteWith(t *testing.T, fields string) *v1alpha1.Cluster {
	t.Helper()
	var cluster v1alpha1.Cluster
	manifest := `{metadata: {name: west}, spec: {imageName: "postgres:17", ` +
		`storage: {size: 1Gi}, externalClusters: [{name: east, connectionParameters: {host: east}}], ` + fields + `}}`
	require.NoError(t, yaml.UnmarshalStrict([]byte(manifest), &cluster))
	cluster.Default()
	return &cluster
}

func TestWhichSitesFollow(t *testing.T) {
	for replica, follows := range map[string]bool{
		`source: east`:                            true,
		`source: east, enabled: true`:             true,
		`source: east, primary: east`:             true,
		`source: east, enabled: false`:            false,
		`source: east, primary: west`:             false,
		`source: east, primary: east, self: east`: false,
		`source: east, primary: west, promotionToken: "` + demotionToken + `\r\n"`: false,
	} {
		cluster := siteWith(t, "replica: {"+replica+"}")
		assert.Empty(t, cluster.Validate(), replica)
		assert.Equal(t, follows, cluster.Spec.IsReplicaCluster(), replica)
	}
}

func TestFaultsOfSpecReplicaAreNamed(t *testing.T) {
	const promoted = "source: east, enabled: false, "
	for replica, fault := range map[string]string{
		`source: north`:                                                  "spec.replica.source",
		`source: east, primary: north`:                                   "spec.replica.primary",
		`source: east, self: north`:                                      "spec.replica.self",
		`source: east, primary: east, enabled: true`:                     "excludes primary",
		`source: east, minApplyDelay: -1s`:                               "spec.replica.minApplyDelay",
		`source: east, minApplyDelay: 600h`:                              "spec.replica.minApplyDelay",
		`source: east, promotionToken: ` + demotionToken:                 "only for the site that is to accept writes",
		promoted + `promotionToken: "not a token!"`:                      "not base64",
		promoted + `promotionToken: ` + demotionToken[:16]:               "cut short",
		promoted + `promotionToken: e30=`:                                "no system identifier",
		promoted + `minApplyDelay: 1h, promotionToken: ` + demotionToken: "excludes minApplyDelay",
	} {
		assert.ErrorContains(t, siteWith(t, "replica: {"+replica+"}").Validate().ToAggregate(), fault, replica)
	}
}

func TestANewReplicaClusterStartsFromAWholeCopy(t *testing.T) {
	for bootstrap, fault := range map[string]string{
		`pg_basebackup: {source: east}`:                           "",
		`recovery: {source: east, recoveryTarget: {backupID: b}}`: "",
		`initdb: {}`: "write pg_basebackup or recovery",
		`pg_basebackup: {source: east}, fromOwnArchive: true`:        "spec.bootstrap.fromOwnArchive",
		`recovery: {source: east, recoveryTarget: {targetTLI: "2"}}`: "only backupID",
	} {
		faults := siteWith(t, "replica: {source: east}, bootstrap: {"+bootstrap+"}").Spec.ValidateReplicaBootstrap()
		if fault == "" {
			assert.Empty(t, faults, bootstrap)
		} else {
			assert.ErrorContains(t, faults.ToAggregate(), fault, bootstrap)
		}
	}
}

func TestADemotionTokenHasCloudNativePGsKeys(t *testing.T) {
	text := base64.StdEncoding.EncodeToString([]byte(`{"latestCheckpointTimelineID":"2","redoWalFile":"w",` +
		`"databaseSystemIdentifier":"7","latestCheckpointREDOLocation":"0/5000028","timeOfLatestCheckpoint":"t",` +
		`"operatorVersion":"1.30.0"}`))
	token, err := v1alpha1.ParseDemotionToken(text)
	require.NoError(t, err)
	assert.Equal(t, text, token.Encode())
}
