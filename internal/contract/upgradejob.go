package contract

// OldPostgresMount is where the init container of an upgrade's Job leaves the old image's PostgreSQL.
const OldPostgresMount = "/old-postgres"
