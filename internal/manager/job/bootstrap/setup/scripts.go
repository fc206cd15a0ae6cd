package setup

import (
	"context"
	"errors"
	"fmt"
	"log/slog"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/statehook/statehook/api/v1alpha1"
	"github.com/statehook/statehook/internal/common/usertext"
	"github.com/statehook/statehook/internal/contract"
	"github.com/statehook/statehook/internal/manager/job"
	"github.com/statehook/statehook/internal/manager/progress"
)

// Script is one piece of the user's SQL.
type Script struct {
	// field is its place in the spec, which stands for it in the log and in errors.
	field string
	// text is the SQL, unless that is in a file of the Pod's input.
	text     string
	file     string
	isSecret bool
}

// PostInit holds the scripts for the database postgres, for template1, and for the application's database.
type PostInit struct {
	server, template, application []Script
}

// PostInitOf collects the scripts of spec.bootstrap.initdb.
func PostInitOf(options *v1alpha1.InitDB) PostInit {
	return PostInit{
		server:   ScriptsOf("postInitSQL", options.PostInitSQL, options.PostInitSQLRefs),
		template: ScriptsOf("postInitTemplateSQL", options.PostInitTemplateSQL, options.PostInitTemplateSQLRefs),
		application: ScriptsOf("postInitApplicationSQL",
			options.PostInitApplicationSQL, options.PostInitApplicationSQLRefs),
	}
}

// IsEmpty is true if the user has given no SQL.
func (p PostInit) IsEmpty() bool {
	return len(p.server) == 0 && len(p.template) == 0 && len(p.application) == 0
}

// ScriptsOf returns the scripts of one field in the order in which they run: inline SQL, Secrets, ConfigMaps.
func ScriptsOf(field string, inline []string, refs v1alpha1.SQLRefs) []Script {
	var scripts []Script
	for i, text := range inline {
		scripts = append(scripts, Script{field: fmt.Sprintf("%s[%d]", field, i), text: text})
	}
	for i, ref := range refs.SecretRefs {
		name := fmt.Sprintf("%sRefs.secretRefs[%d]", field, i)
		scripts = append(scripts, Script{field: name, file: contract.SecretFile(ref), isSecret: true})
	}
	for i, ref := range refs.ConfigMapRefs {
		name := fmt.Sprintf("%sRefs.configMapRefs[%d]", field, i)
		scripts = append(scripts, Script{field: name, file: contract.ConfigMapFile(ref)})
	}
	return scripts
}

// txIdle is the status of a session that is in no transaction.
const txIdle = 'I'

// RunScripts uses one session, so that a SET holds for the later scripts.
func (s Server) RunScripts(ctx context.Context, database string, scripts []Script) error {
	if len(scripts) == 0 {
		return nil
	}
	conn, err := s.layout.Connect(ctx, database, map[string]string{
		"search_path": `"$user", public`,
		"role":        "none",
		// An error's message may quote a Secret's text, so the server must not log it.
		"log_min_messages": "fatal",
	})
	if err != nil {
		return fmt.Errorf("%s: %w", scripts[0].field, err)
	}
	defer func() { _ = conn.Close(ctx) }()

	for _, script := range scripts {
		slog.Info("running " + script.field)
		progress.Say(ctx, "running %s", script.field)
		if err := script.run(ctx, conn, s.files); err != nil {
			return fmt.Errorf("%s: %w", script.field, err)
		}
	}
	if conn.TxStatus() != txIdle {
		last := scripts[len(scripts)-1]
		return job.Hopeless("%s leaves a transaction open, whose work would be lost", last.field)
	}
	return nil
}

func (s Script) run(ctx context.Context, conn *pgconn.PgConn, files contract.Input) error {
	text := s.text
	if s.file != "" {
		content, found := files[s.file]
		if !found {
			return errors.New("the Pod does not have that key")
		}
		text = usertext.WithoutMark(content)
	}
	err := conn.Exec(ctx, text).Close()
	if refusal, isRefusal := errors.AsType[*pgconn.PgError](err); isRefusal && s.isSecret {
		return withoutMessage(refusal)
	}
	return markIfHopeless(err)
}

// withoutMessage describes the failure of SQL that came from a Secret.
func withoutMessage(refusal *pgconn.PgError) error {
	err := fmt.Errorf("SQLSTATE %s at character %d; the message is withheld, because it may quote the Secret",
		refusal.Code, refusal.Position)
	if isPermanent(refusal) {
		return contract.HopelessError{Err: err}
	}
	return err
}
