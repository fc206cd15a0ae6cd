//go:build e2e

package pods

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/statehook/statehook/api/v1alpha1"
	"github.com/statehook/statehook/e2e/kube"
	"github.com/statehook/statehook/internal/contract"
	mc "github.com/statehook/statehook/metacontroller"
	"github.com/statehook/statehook/sync/backup"
	"github.com/statehook/statehook/sync/schedule"
)

// drilledSchedule makes one Backup at once, and the next in a leap year.
func drilledSchedule(drillSchedule string) string {
	return fmt.Sprintf(`
apiVersion: statehook.dev/v1alpha1
kind: ScheduledBackup
metadata: {name: proven}
spec:
  cluster: {name: pg}
  schedule: "0 3 29 2 *"
  timeZone: Europe/Berlin
  immediate: true
  drill:
    schedule: %q
    checks: [{name: has-rows, sql: "SELECT count(*) = 1000 FROM kept"}]`, drillSchedule)
}

func TestFullADrillCatchesACorruptedBackup(t *testing.T) {
	t.Parallel()
	c := newNamespace(t, "drill")
	store := strings.Replace(startS3(t, c), "data: {", "data: {compression: gzip, ", 1)
	manifest := plainCluster("pg", 1, oneGi, "walStorage: {size: 1Gi}", "backup: {barmanObjectStore: "+store+"}")
	c.Apply(t, strings.Replace(manifest, image("statehook-postgres:17"), image("statehook-official:17"), 1))
	c.AwaitReady(t, clusters, "pg")
	mustSQL(t, c, "pg-1", "app", "CREATE TABLE kept AS SELECT generate_series(1, 1000) AS n")

	t.Log("The schedule makes a backup, and a drill proves it")
	c.Apply(t, drilledSchedule(""))
	status := kube.Await(t, c, schedule.Type, "proven", func(s *v1alpha1.ScheduledBackup) bool {
		return s.Status.LastProof != nil
	}).Status
	c.AwaitReady(t, schedule.Type.Resource, "proven")
	proof := status.LastProof
	assert.Equal(t, status.LastSuccessfulBackup, proof.Backup)
	assert.Equal(t, awaitBackupStatus(t, c, proof.Backup).BackupID, proof.BackupID)
	assert.Equal(t, "pg_amcheck", proof.CheckedWith)
	assert.Positive(t, proof.RestoreDuration.Duration)
	awaitNoScratchVolume(t, c)
	requireQuiet(t, c, "scheduledbackups.statehook.dev/proven", "backups.statehook.dev/"+proof.Backup)

	t.Log("The backup's object is damaged in the store, and the next drill says so")
	damageObject(t, c, "pg-1", "pg/base/"+proof.BackupID+"/data.tar.gz")
	c.Apply(t, drilledSchedule("@every 10s"))
	message := c.AwaitReason(t, schedule.Type.Resource, "proven", string(contract.DrillRestoreFailed))
	assert.Contains(t, message, "The Backup "+proof.Backup+" has failed its drill")
	assert.Contains(t, message, proof.BackupID)
	assert.Equal(t, proof, kube.Await(t, c, schedule.Type, "proven").Status.LastProof)
	c.AwaitReady(t, clusters, "pg")

	t.Log("Deleting the schedule leaves its Backup, and no scratch volume")
	c.Kubectl(t, "delete", "scheduledbackups.statehook.dev/proven",
		"--cascade=foreground", "--timeout", kube.Patience.String())
	awaitNoScratchVolume(t, c)
	left := kube.List(t, c, backup.Type, schedule.Type.ParentLabel()+"=proven")
	require.Len(t, left, 1)
	assert.Equal(t, proof.Backup, left[0].Name)
	assert.Nil(t, left[0].DeletionTimestamp)
}

func awaitNoScratchVolume(t *testing.T, c *kube.Client) {
	t.Helper()
	kube.Eventually(t, func() error {
		claims, err := kube.FindAll(t.Context(), c, mc.Claims, "")
		for _, claim := range claims {
			if strings.Contains(claim.Name, "-drill-") {
				return fmt.Errorf("the PVC %s is still there", claim.Name)
			}
		}
		return err
	})
}

// damageScript overwrites the middle of the object with that key, in the store of [startS3].
const damageScript = `
import boto3, sys
s3 = boto3.client("s3", endpoint_url="http://s3:8333", region_name="us-east-1",
    aws_access_key_id="tester", aws_secret_access_key=sys.stdin.read())
content = bytearray(s3.get_object(Bucket="backups", Key=sys.argv[1])["Body"].read())
middle = len(content) // 2
content[middle:middle + 256] = b"U" * 256
s3.put_object(Bucket="backups", Key=sys.argv[1], Body=bytes(content))
`

// damageObject needs a Pod whose image has boto3.
func damageObject(t *testing.T, c *kube.Client, pod, key string) {
	t.Helper()
	_, err := c.Try(t.Context(), s3SecretKey, "exec", "-i", pod, "--",
		"env", "AWS_EC2_METADATA_DISABLED=true", "AWS_REQUEST_CHECKSUM_CALCULATION=when_required",
		"AWS_RESPONSE_CHECKSUM_VALIDATION=when_required", "python3", "-c", damageScript, key)
	require.NoError(t, err)
}
