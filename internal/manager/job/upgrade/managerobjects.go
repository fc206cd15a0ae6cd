package upgrade

import (
	"context"
	"fmt"
	"regexp"

	"github.com/statehook/statehook/internal/contract"
)

// The managers put functions into pg_catalog, and let the replication role run some that are there. pg_dump writes the
// privileges of both, and their restore fails where the new version lacks the function. So they are removed from the
// copy, and the new primary's manager makes them again.

const removeFromCatalog = `
DO $$ DECLARE routine regprocedure; BEGIN
  FOR routine IN SELECT oid FROM pg_proc
    WHERE pronamespace = 'pg_catalog'::regnamespace AND proname LIKE 'statehook\_%'
  LOOP EXECUTE format('DROP FUNCTION %s', routine); END LOOP;
  FOR routine IN SELECT p.oid FROM pg_proc p, aclexplode(proacl) privilege
    WHERE pronamespace = 'pg_catalog'::regnamespace AND grantee = '` + contract.ReplicationRole + `'::regrole
  LOOP EXECUTE format('REVOKE ALL ON FUNCTION %s FROM ` + contract.ReplicationRole + `', routine); END LOOP;
END $$`

// A manager takes this membership as the sign that the role has all its rights.
const forgetRights = "REVOKE pg_read_all_settings FROM " + contract.ReplicationRole

// managersPrivilege matches those lines in the dump of a standby, from which nothing can be removed.
var managersPrivilege = regexp.MustCompile(`^(GRANT|REVOKE) ALL ON FUNCTION "pg_catalog"\.` +
	`("statehook_|.* TO "` + contract.ReplicationRole + `";)`)

func removeManagersObjects(ctx context.Context, old *server) error {
	err := old.eachDatabase(ctx, func(database string) error {
		// The user's event triggers must neither forbid this nor record it.
		_, err := old.rows(ctx, database, "SET session_replication_role = replica", removeFromCatalog)
		return err
	})
	if err == nil {
		_, err = old.rows(ctx, "postgres", forgetRights)
	}
	if err != nil {
		return fmt.Errorf("removing the manager's functions and privileges from the copy: %w", err)
	}
	return nil
}
