package settings

import (
	"context"
	"maps"
	"strings"

	"github.com/statehook/statehook/internal/common/pgtext"
	"github.com/statehook/statehook/internal/contract"
	"github.com/statehook/statehook/internal/manager/archive"
	"github.com/statehook/statehook/internal/manager/disk"
	"github.com/statehook/statehook/internal/manager/postgres"
)

// ownParameters are those that the manager works out. It writes the files again when one of them changes.
type ownParameters struct {
	// reloadable follow the spec and the role, and override the user's.
	reloadable map[string]string
	// walLimits follow the size of the volume, and give way to the user's.
	walLimits map[string]string
	// logicalSlots follow the role and the slots, and give way to the user's.
	logicalSlots map[string]string
	// replayLimits follow the primary, and override the user's.
	replayLimits map[string]string
}

// addTo completes the user's settings. What needs a restart is the same in every role, so a promotion needs none.
func (p ownParameters) addTo(user postgres.Config, server *postgres.Server) postgres.Config {
	config := user
	config.Defaults = maps.Clone(p.walLimits)
	maps.Copy(config.Defaults, server.ReservedConnections(user))
	maps.Copy(config.Defaults, p.logicalSlots)

	permit := archive.Restorer{Layout: server.Layout}.Permit()
	config.Managed = map[string]string{
		// With "on", a replica would throw away WAL that the primary has yet to archive, and lack it when promoted.
		"archive_mode":    "always",
		"restore_command": "test -e " + permit + " && " + server.Path(contract.Manager) + " wal-restore %f %p",
	}
	maps.Copy(config.Managed, p.reloadable)
	maps.Copy(config.Managed, p.replayLimits)
	return config
}

// reloadableParameters are those that depend on the instance's role, its paths or its volumes. They override the
// user's, and PostgreSQL must take them by a reload. A field of the spec that only sets a parameter belongs in
// [postgres.UserConfig], whose parameters are tried first.
func reloadableParameters(layout postgres.Layout, wanted Wanted) map[string]string {
	parameters := map[string]string{
		"archive_command":           "true",
		"synchronous_standby_names": wanted.StandbyNames,
	}
	if wanted.Input.Spec.Backup.BarmanObjectStore != nil {
		parameters["archive_command"] = layout.Path(contract.Manager) + " wal-archive %p"
	}
	if wanted.Primary != "" {
		parameters["primary_conninfo"] = layout.PeerConnInfo(wanted.Primary)
	}
	if slots := wanted.Input.Spec.ReplicationSlots.HighAvailability; wanted.Primary != "" && slots.AreKept() {
		parameters["primary_slot_name"] = contract.ReplicaSlot(slots, layout.Instance)
	}
	maps.Copy(parameters, wanted.Site)
	maps.Copy(parameters, alterSystemParameters(layout, &wanted.Input.Spec))
	var temporary []string
	for _, tablespace := range layout.UsableTablespaces(wanted.Input) {
		if tablespace.Temporary {
			temporary = append(temporary, pgtext.Identifier(tablespace.Name))
		}
	}
	if len(temporary) > 0 {
		parameters["temp_tablespaces"] = strings.Join(temporary, ", ")
	}
	return parameters
}

// replayLimits keep a standby's limits, such as max_connections, at the primary's until that has lowered its own.
func replayLimits(ctx context.Context, server *postgres.Server, user postgres.Config) map[string]string {
	if !disk.Exists(server.StandbySignal()) {
		return nil
	}
	control, _ := postgres.ReadControl(ctx, server.DataDir)
	return control.ReplayParameters(user.Parameters)
}
