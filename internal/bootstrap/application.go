package bootstrap

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/statehook/statehook/api/v1alpha1"
	"github.com/statehook/statehook/internal/flow"
	"github.com/statehook/statehook/internal/pgpod"
	"github.com/statehook/statehook/internal/pgtext"
)

// script is one piece of the user's SQL, given inline or as a file of the input.
type script struct {
	database, field string
	text, file      string
	secret          bool
}

func scriptsOf(database, field string, inline []string, refs v1alpha1.SQLRefs) (scripts []script) {
	for i, text := range inline {
		scripts = append(scripts, script{database: database, field: fmt.Sprintf("%s[%d]", field, i), text: text})
	}
	for i, ref := range refs.SecretRefs {
		scripts = append(scripts, script{database: database, field: fmt.Sprintf("%sRefs.secretRefs[%d]", field, i), file: pgpod.SecretFile(ref), secret: true})
	}
	for i, ref := range refs.ConfigMapRefs {
		scripts = append(scripts, script{database: database, field: fmt.Sprintf("%sRefs.configMapRefs[%d]", field, i), file: pgpod.ConfigMapFile(ref)})
	}
	return scripts
}

func postInitScripts(options *v1alpha1.InitDB) []script {
	return slices.Concat(
		scriptsOf("postgres", "postInitSQL", options.PostInitSQL, options.PostInitSQLRefs),
		scriptsOf("template1", "postInitTemplateSQL", options.PostInitTemplateSQL, options.PostInitTemplateSQLRefs),
		scriptsOf(options.Database, "postInitApplicationSQL", options.PostInitApplicationSQL, options.PostInitApplicationSQLRefs))
}

// setUpApplication makes the role and the database if they are missing. The password is left to the
// instance's manager, which follows the Secret from then on.
func (j *job) setUpApplication(ctx context.Context, scripts []script) error {
	application, _ := j.spec.Bootstrap.Application()
	owner := pgtext.Identifier(application.Owner)
	return flow.InOrder(
		func() error { return j.ensureRole(ctx, application.Owner, "LOGIN") },
		func() error { return j.runScripts(ctx, "postgres", scripts) },
		func() error { return j.runScripts(ctx, "template1", scripts) },
		func() error {
			if exists, err := j.hasDatabase(ctx, application.Database); exists || err != nil {
				return err
			}
			return flow.InOrder(
				func() error {
					return j.execute(ctx, "postgres", "CREATE DATABASE "+pgtext.Identifier(application.Database)+" OWNER "+owner)
				},
				func() error { return j.runScripts(ctx, application.Database, scripts) })
		})
}

func (j *job) ensureRole(ctx context.Context, name, options string) error {
	if found, err := j.Query(ctx, "SELECT 1 FROM pg_roles WHERE rolname = "+pgtext.Literal(name)); len(found) > 0 || err != nil {
		return err
	}
	return j.Execute(ctx, "CREATE ROLE "+pgtext.Identifier(name)+" "+options)
}

func (j *job) hasDatabase(ctx context.Context, name string) (bool, error) {
	found, err := j.Query(ctx, "SELECT 1 FROM pg_database WHERE datname = "+pgtext.Literal(name))
	return len(found) > 0, err
}

// execute has no time limit.
func (j *job) execute(ctx context.Context, database string, statements ...string) error {
	_, err := j.Session(ctx, database, nil, statements...)
	return err
}

// runScripts runs those for one database in one session, so that a SET holds for the next ones.
func (j *job) runScripts(ctx context.Context, database string, scripts []script) error {
	scripts = slices.DeleteFunc(slices.Clone(scripts), func(s script) bool { return s.database != database })
	if len(scripts) == 0 {
		return nil
	}
	// An error's message may quote a Secret's text, so the server must not log it.
	conn, err := j.Connect(ctx, database, map[string]string{"search_path": `"$user", public`, "log_min_messages": "fatal"})
	if err != nil {
		return err
	}
	defer func() { _ = conn.Close(ctx) }()
	for _, s := range scripts {
		slog.Info("running " + s.field)
		if err := j.runScript(ctx, conn, s); err != nil {
			return fmt.Errorf("%s: %w", s.field, err)
		}
	}
	if conn.TxStatus() != 'I' {
		return fmt.Errorf("%s leaves a transaction open, whose work would be lost", scripts[len(scripts)-1].field)
	}
	return nil
}

func (j *job) runScript(ctx context.Context, conn *pgconn.PgConn, s script) error {
	if s.file != "" {
		content, found := j.files[s.file]
		if !found {
			return errors.New("the Pod does not have that key")
		}
		s.text = string(content)
	}
	err := conn.Exec(ctx, s.text).Close()
	var refused *pgconn.PgError
	if s.secret && errors.As(err, &refused) {
		return fmt.Errorf("SQLSTATE %s at character %d; the message is withheld, because it may quote the Secret", refused.Code, refused.Position)
	}
	return err
}
