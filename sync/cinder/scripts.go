package cinder

import (
	_ "embed"
	"regexp"
)

// These run in the Cinder image. They are part of Pod templates, so any edit of the first two restarts
// the volume and backup processes of every installation.
var (
	//go:embed scripts/connect.py
	connectScript string
	//go:embed scripts/heartbeat.py
	heartbeatScript string
	//go:embed scripts/count.py
	countScript string
	//go:embed scripts/service-remove.sh
	serviceRemoveScript string
	//go:embed scripts/upgrade-check.sh
	upgradeCheckScript string
)

// The termination messages of the scripts.
var (
	upgradeFindings = regexp.MustCompile(`^cinder-status upgrade check exit [12]$`)
	// VolumeCount is what a count Job has found.
	VolumeCount = regexp.MustCompile(`^\d+ volumes and \d+ snapshots$`)
)

func manage(arguments ...string) []string {
	return append([]string{"cinder-manage", "--config-dir", configDir}, arguments...)
}

func upgradeCheck() []string {
	return []string{"sh", "-c", upgradeCheckScript, "/dev/termination-log", "cinder-status", "--config-dir", configDir, "upgrade", "check"}
}
