package v1alpha1_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"sigs.k8s.io/yaml"

	"github.com/statehook/statehook/api/v1alpha1"
)

func TestTheLeasesMarginsFollowFromItsDuration(t *testing.T) {
	for lease, want := range map[v1alpha1.PrimaryLease][3]time.Duration{
		{}:                        {12 * time.Second, 8 * time.Second, 2 * time.Second},
		{LeaseDurationSeconds: 6}: {6 * time.Second, 4 * time.Second, time.Second},
		{RenewDeadlineSeconds: 4}: {12 * time.Second, 4 * time.Second, time.Second},
	} {
		assert.Equal(t, want, [3]time.Duration{lease.Duration(), lease.RenewDeadline(), lease.RetryPeriod()})
	}
}

func TestUnsafeTimingsAndZonesAreRefusedByName(t *testing.T) {
	const zones = "syncReplicaElectionConstraint"
	for fields, refused := range map[string]string{
		"primaryLease: {leaseDurationSeconds: 3}":                                                   "",
		"primaryLease: {leaseDurationSeconds: 15, renewDeadlineSeconds: 10, retryPeriodSeconds: 2}": "",

		"primaryLease: {leaseDurationSeconds: 2}":                        "primaryLease.leaseDurationSeconds",
		"primaryLease: {leaseDurationSeconds: -5}":                       "primaryLease.leaseDurationSeconds",
		"primaryLease: {renewDeadlineSeconds: 9}":                        "primaryLease.renewDeadlineSeconds",
		"primaryLease: {leaseDurationSeconds: 4, retryPeriodSeconds: 2}": "primaryLease.retryPeriodSeconds",

		"failoverDelay: -1":   "failoverDelay",
		"switchoverDelay: -1": "switchoverDelay",
		"lostNodeDelay: -1":   "lostNodeDelay",

		"postgresql: {" + zones + ": {enabled: false}}":                             "",
		"postgresql: {" + zones + ": {enabled: true, nodeLabelsAntiAffinity: [a]}}": zones + ".enabled",
		"postgresql: {synchronous: {number: 1}, " + zones + ": {enabled: true}}":    "nodeLabelsAntiAffinity",

		"affinity: {additionalPodAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [{}]}}": "topologyKey",
	} {
		var cluster v1alpha1.Cluster
		text := "{metadata: {name: pg}, spec: {instances: 3, storage: {size: 1Gi}, " + fields + "}}"
		require.NoError(t, yaml.UnmarshalStrict([]byte(text), &cluster))
		cluster.Default()
		faults := cluster.Validate()
		if refused == "" {
			assert.Empty(t, faults, fields)
		} else if assert.NotEmpty(t, faults, fields) {
			assert.Contains(t, faults[0].Field, refused)
		}
	}
}
