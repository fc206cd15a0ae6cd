package cinder

import (
	batchv1 "k8s.io/api/batch/v1"

	cinderv1 "github.com/statehook/statehook/api/cinder/v1alpha1"
)

// tolerateUnknownHost runs its arguments. A backend that never registered has no row, and must still
// detach. cinder-manage may report that with exit 2, but a usage or config error exits 2 as well.
const tolerateUnknownHost = `output=$("$@" 2>&1)
status=$?
printf '%s\n' "$output"
case "$status $output" in
"2 "*"Host not found"*) exit 0 ;;
esac
exit "$status"
`

// ServiceRemoveJob returns the Job that takes a backend's cinder-volume out of the service registry.
// It uses nothing that the backend owns, since foreground deletion removes all of that first.
func ServiceRemoveJob(backend *cinderv1.CinderBackend, volume Process) *batchv1.Job {
	cinder := backend.Spec.CinderRef.Name
	return newJobPod(cinder, serviceRemoveComponent, volume,
		"sh", "-c", tolerateUnknownHost, "sh",
		"cinder-manage", "--config-dir", configDir, "service", "remove", "cinder-volume", volumeHost(cinder, backend.Name),
	).job(serviceRemoveName(backend))
}
