// Package sqladmin makes and drops databases and their logins on PostgreSQL, MariaDB and MySQL. It connects to the
// servers that it is given and runs SQL there. It touches no file and no Kubernetes API server.
//
// A tenant is a database together with the login of the same name, and any further logins. A mark is a small JSON
// record on the SQL server that says which Database object owns a name. The package changes only what carries its
// own [Owner]'s mark. It reads the mark while it holds a lock on the server, so any number of replicas can work on
// the same database.
//
// A call passes through four layers:
//
//   - [Live] (live.go, queue.go) runs the work in the background, so that a slow server does not hold up a hook.
//   - The operations ensure and drop (lifecycle.go, logins.go, password.go) decide what to do, on every engine.
//   - A session (session.go) does it in the SQL of one engine (postgres*.go, mysql*.go).
//   - Each exchange with the server is a named step (step.go), with a timeout, metrics and an error fit for users.
//
// The admin's connections to PostgreSQL stay open for a few seconds (postgres_pool.go). Nothing that was read on one
// is remembered: each call locks, inspects, and logs in as the tenant anew.
package sqladmin
