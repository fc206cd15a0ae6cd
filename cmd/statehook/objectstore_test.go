package main

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestRenderResolvesAnObjectStore(t *testing.T) {
	stdout, _, err := execute(t, "", "render", "--settle", "-f", examples+"object-store.yaml")
	require.NoError(t, err)
	assert.Contains(t, stdout, "s3://backups/")
	assert.Contains(t, stdout, "AWS_REGION")
	assert.Contains(t, stdout, "eks.amazonaws.com/role-arn")
}

func TestRenderNamesEveryFaultOfAnObjectStore(t *testing.T) {
	lines := faultsOfRender(t, `
apiVersion: statehook.dev/v1alpha1
kind: ObjectStore
metadata: {name: store}
spec:
  retentionPolicy: 30 days
  configuration:
    destinationPath: s3://backups/
    serverName: pg
    s3Credentials: {accessKeyId: {name: S3, key: id}, secretAccessKey: {name: s3, key: key}}
    data: {additionalCommandArgs: [--verbose]}
  instanceSidecarConfiguration:
    resources: {requests: {memory: 64Mi}}
    retentionPolicyIntervalSeconds: 1800
    logLevel: debug
    additionalContainerArgs: [--pprof-server=:6061]
    env: [{name: PGHOST, value: a}, {name: B, valueFrom: {configMapKeyRef: {name: b, key: b}}}]
`)
	want := []string{
		`data.additionalCommandArgs: .*does not run barman-cloud`,
		`spec.configuration.s3Credentials.accessKeyId.name`,
		`spec.configuration.serverName: .*parameters`,
		`spec.retentionPolicy: .*30d`,
		`resources: .*the Cluster's resources`,
		`retentionPolicyIntervalSeconds: .*after each Backup`,
		`logLevel: .*remove it`,
		`additionalContainerArgs: .*no sidecar`,
		`env\[0\].name: .*reserved`,
		`env\[1\].valueFrom.configMapKeyRef: .*spec.env`,
	}
	require.Len(t, lines, len(want))
	for i, fault := range want {
		assert.Regexp(t, "ObjectStore/store: .*"+fault, lines[i])
	}
}

func TestWhatAPluginCannotDoIsRefusedByName(t *testing.T) {
	const (
		barman = `name: barman-cloud.cloudnative-pg.io`
		plugin = `{` + barman + `, parameters: {barmanObjectName: store}}`
		store  = `barmanObjectStore: {destinationPath: "s3://a", s3Credentials: {inheritFromIAMRole: true}}`
	)
	requireFaults(t, clusterManifest(`plugins: [{name: pgbackrest.example.com}]`),
		`spec.plugins\[0\].name: .*pgbackrest.example.com.*runs no plugins`)
	requireFaults(t, clusterManifest(`plugins: [{`+barman+`, parameters: {objectName: a, serverName: a/b}}]`),
		`parameters\[barmanObjectName\]: Required`, `parameters\[serverName\]`, `parameters\[objectName\]: Forbidden`)
	requireFaults(t, clusterManifest(`plugins: [`+plugin+`, `+plugin+`], backup: {retentionPolicy: 7d, `+store+`}`),
		`spec.plugins\[1\]: .*one archive`, `spec.backup.barmanObjectStore: .*one archive`,
		`spec.backup.retentionPolicy: .*ObjectStore's`)
	requireFaults(t, clusterManifest(`externalClusters: [{name: a, plugin: `+plugin+`, `+store+`}]`),
		`spec.externalClusters\[0\].plugin: .*excludes barmanObjectStore`)
	requireFaults(t, clusterManifest(`bootstrap: {recovery: {source: a}},
		externalClusters: [{name: a, plugin: {`+barman+`, enabled: false}}]`),
		`spec.bootstrap.recovery.source: .*enabled plugin`)
}

func TestAServiceAccountTemplateIsForTheGeneratedAccount(t *testing.T) {
	requireFaults(t,
		clusterManifest(`serviceAccountName: own, serviceAccountTemplate: {metadata: {labels: {controller-uid: a}}}`),
		`spec.serviceAccountTemplate: .*excludes serviceAccountName`, `labels\[controller-uid\]`)
}
