package sqladmin

import (
	"context"
	"crypto/hmac"
	"crypto/pbkdf2"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"os"
	"strings"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
)

// pgx makes a config only by parsing, which reads PG* variables and files in the home directory.
// This one is parsed at start-up, when nothing else runs that could miss the variables.
var pgDefaults = parseWithoutEnvironment()

func parseWithoutEnvironment() *pgx.ConnConfig {
	for _, variable := range os.Environ() {
		if name, value, _ := strings.Cut(variable, "="); strings.HasPrefix(name, "PG") {
			_ = os.Unsetenv(name)
			defer os.Setenv(name, value)
		}
	}
	config, err := pgx.ParseConfig("host=unset user=unset password=unset sslmode=disable sslrootcert='' sslcert='' sslkey=''")
	if err != nil {
		panic(err)
	}
	// No statement is run twice on one connection.
	config.DefaultQueryExecMode = pgx.QueryExecModeExec
	config.RuntimeParams = map[string]string{
		"application_name": "statehook",
		"client_encoding":  "UTF8",
		// A tenant may be able to create functions in the schema public.
		"search_path":       "pg_catalog",
		"lock_timeout":      fmt.Sprintf("%ds", lockWaitSeconds),
		"statement_timeout": "0",
	}
	return config
}

func connectPostgres(ctx context.Context, server Server, user, password, database string) (*pgx.Conn, error) {
	config := pgDefaults.Copy()
	config.Host, config.Port, config.TLSConfig = server.Host, server.portNumber(), server.tlsConfig()
	config.User, config.Password, config.Database = user, password, database
	if server.tlsOptional() {
		config.Fallbacks = []*pgconn.FallbackConfig{{Host: config.Host, Port: config.Port}}
	}
	return pgx.ConnectConfig(ctx, config)
}

// pgLiteral means the same with any setting of standard_conforming_strings.
func pgLiteral(text string) string {
	return "E'" + strings.NewReplacer(`\`, `\\`, `'`, `''`).Replace(text) + "'"
}

// scramVerifier stands in for a password in statements, which the server may log (RFC 5803).
func scramVerifier(password string) string {
	const iterations = 4096
	salt := []byte(rand.Text())
	salted, err := pbkdf2.Key(sha256.New, password, salt, iterations, sha256.Size)
	if err != nil {
		panic(err)
	}
	derive := func(purpose string) []byte {
		mac := hmac.New(sha256.New, salted)
		mac.Write([]byte(purpose))
		return mac.Sum(nil)
	}
	storedKey, encode := sha256.Sum256(derive("Client Key")), base64.StdEncoding.EncodeToString
	return fmt.Sprintf("SCRAM-SHA-256$%d:%s$%s:%s", iterations, encode(salt), encode(storedKey[:]), encode(derive("Server Key")))
}
