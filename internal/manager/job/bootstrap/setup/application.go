package setup

import (
	"context"
	"fmt"
	"slices"

	"github.com/statehook/statehook/internal/common/pgtext"
	"github.com/statehook/statehook/internal/contract"
)

// EnsureApplication makes the application's role and database if they are missing, and runs the scripts around that.
// databaseOptions are for CREATE DATABASE. The password is left to the instance's manager, which follows the Secret.
func (s Server) EnsureApplication(ctx context.Context, scripts PostInit, databaseOptions string) error {
	database, owner := s.Application.Database, s.Application.Owner
	if database == MaintenanceDatabase {
		if err := s.ensureMaintenanceUser(ctx, owner); err != nil {
			return err
		}
	} else if err := s.EnsureRole(ctx, owner, "LOGIN"); err != nil {
		return err
	}
	if err := s.RunScripts(ctx, MaintenanceDatabase, scripts.server); err != nil {
		return err
	}
	if err := s.RunScripts(ctx, "template1", scripts.template); err != nil {
		return err
	}
	if err := s.EnsureDatabase(ctx, database, databaseOptions+" OWNER "+pgtext.Identifier(owner)); err != nil {
		return err
	}
	return s.RunScripts(ctx, database, scripts.application)
}

// ensureMaintenanceUser makes a role that can create objects in the maintenance database, unless it exists. The role
// does not become the owner, who could drop the database, shut others out of it, or change their settings.
func (s Server) ensureMaintenanceUser(ctx context.Context, role string) error {
	roles, err := s.Roles(ctx)
	if err != nil || slices.Contains(roles, role) {
		return err
	}
	if err := s.PinBackupSearchPath(ctx); err != nil {
		return err
	}
	// A retry on a snapshot's volumes must not find the role without its rights.
	err = s.Execute(ctx, MaintenanceDatabase,
		"BEGIN",
		"CREATE ROLE "+pgtext.Identifier(role)+" LOGIN",
		"GRANT ALL ON DATABASE "+MaintenanceDatabase+" TO "+pgtext.Identifier(role),
		"GRANT ALL ON SCHEMA public TO "+pgtext.Identifier(role)+" WITH GRANT OPTION",
		"COMMIT")
	if err != nil {
		return fmt.Errorf("letting %s use the database %s: %w", role, MaintenanceDatabase, err)
	}
	return nil
}

// PinBackupSearchPath keeps the functions of an application out of the queries of backups, which run with the right
// to read every file. The manager and the hooks set their search_path themselves.
func (s Server) PinBackupSearchPath(ctx context.Context) error {
	// The instance's manager gives the role its rights.
	if err := s.EnsureRole(ctx, contract.ReplicationRole, ""); err != nil {
		return err
	}
	err := s.Execute(ctx, MaintenanceDatabase,
		"ALTER ROLE "+contract.ReplicationRole+" IN DATABASE "+MaintenanceDatabase+" SET search_path = pg_catalog")
	if err != nil {
		return fmt.Errorf("setting the search_path of %s: %w", contract.ReplicationRole, err)
	}
	return nil
}
