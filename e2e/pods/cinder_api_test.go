//go:build e2e

package pods

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/statehook/statehook/e2e/kube"
)

// cinderAPI calls the Service "cinder" from the Pod "client".
type cinderAPI struct{ *kube.Client }

type cinderVolume struct{ ID, Status string }

func (a cinderAPI) call(t *testing.T, method, path, body string) (string, error) {
	t.Helper()
	const project = "abcdef12"
	answer, err := a.Try(t.Context(), "", "exec", "client", "--", "curl", "-sS", "--fail-with-body", "--max-time", "60",
		"-X", method, "-H", "X-Auth-Token: admin:"+project, "-H", "Content-Type: application/json", "--data", body,
		"http://cinder."+a.Namespace+".svc:8776/v3/"+project+path)
	if err != nil {
		err = fmt.Errorf("%w: %s", err, answer)
	}
	return answer, err
}

// awaitPool waits for the backend's first report, before which the scheduler has no place for a volume.
func (a cinderAPI) awaitPool(t *testing.T, pool string) {
	t.Helper()
	kube.Eventually(t, func() error {
		answer, err := a.call(t, "GET", "/scheduler-stats/get_pools", "")
		if err == nil && !strings.Contains(answer, `"`+pool+`"`) {
			err = fmt.Errorf("the scheduler does not know %s: %s", pool, answer)
		}
		return err
	})
}

// createVolume returns the ID of a new volume, once it is available.
func (a cinderAPI) createVolume(t *testing.T, spec string) string {
	t.Helper()
	answer, err := a.call(t, "POST", "/volumes", `{"volume": `+spec+`}`)
	require.NoError(t, err)
	var created struct{ Volume cinderVolume }
	require.NoError(t, json.Unmarshal([]byte(answer), &created))
	require.Equal(t, "available", a.statusAfter(t, created.Volume.ID, "creating"))
	return created.Volume.ID
}

func (a cinderAPI) deleteVolume(t *testing.T, id string) {
	t.Helper()
	_, err := a.call(t, "DELETE", "/volumes/"+id, "")
	require.NoError(t, err)
	require.Empty(t, a.statusAfter(t, id, "deleting"))
}

// statusAfter waits for a volume to leave a status, and returns the next, which is empty if it is gone.
func (a cinderAPI) statusAfter(t *testing.T, id, passing string) (status string) {
	t.Helper()
	kube.Eventually(t, func() error {
		answer, err := a.call(t, "GET", "/volumes/detail", "")
		if err != nil {
			return err
		}
		var list struct{ Volumes []cinderVolume }
		require.NoError(t, json.Unmarshal([]byte(answer), &list))
		status = ""
		for _, volume := range list.Volumes {
			if volume.ID == id {
				status = volume.Status
			}
		}
		if status == passing {
			return fmt.Errorf("volume %s is still %s", id, status)
		}
		return nil
	})
	return status
}
