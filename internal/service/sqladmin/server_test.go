package sqladmin

import (
	"crypto/tls"
	"encoding/pem"
	"io"
	"log"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestURIFollowsTheServerURL(t *testing.T) {
	for url, want := range map[string]string{
		"postgresql://admin:pw@db":                     "postgres://a%2Fb:p%40ss@db:5432/a%2Fb",
		"postgres://admin@[::1]:6/x?sslmode=verify-ca": "postgres://a%2Fb:p%40ss@[::1]:6/a%2Fb?sslmode=require",
		"postgres://admin@db?sslmode=disable":          "postgres://a%2Fb:p%40ss@db:5432/a%2Fb?sslmode=disable",
		"mysql://admin:pw@db?sslmode=require":          "mysql://a%2Fb:p%40ss@db:3306/a%2Fb",
	} {
		server, err := ParseServer(url)
		require.NoError(t, err, url)
		assert.Equal(t, want, server.URI("a/b", "p@ss"))
	}
}

func TestAVerifiedURIIsOfferedWhereTheURIWouldWeakenAClient(t *testing.T) {
	for url, want := range map[string]string{
		"postgres://admin@db?sslmode=verify-full": "postgres://reader:pw@db:5432/shop?sslmode=verify-full",
		"postgres://admin@db?sslmode=require":     "postgres://reader:pw@db:5432/shop?sslmode=verify-full",
		"postgres://admin@db?sslmode=verify-ca":   "postgres://reader:pw@db:5432/shop?sslmode=verify-ca",
		"postgres://admin@db?sslmode=disable":     "",
		"postgres://admin@db":                     "",
		"mysql://admin@db?sslmode=verify-full":    "",
	} {
		server, err := ParseServer(url)
		require.NoError(t, err, url)
		assert.Equal(t, want, server.VerifiedURI("shop", "reader", "pw"), url)
	}
}

func TestParseServerRefusesWithoutQuoting(t *testing.T) {
	for url, want := range map[string]string{
		"postgres://admin:hunter2@db\n":                 "line break",
		"postgres://admin:hunter2%zz@db":                "malformed",
		"postgres://admin:x@hunter2/y@db":               "malformed",
		"admin:hunter2":                                 "must start with",
		"postgres://db":                                 "no user",
		"postgres://admin:hunter2@/db":                  "one host",
		"postgres://admin:hunter2@a,b/db":               "one host",
		"mysql://admin:hunter2@db:65536":                "port",
		"postgres://admin:hunter2@db?sslrootcert=ca":    "no parameter but sslmode",
		"mysql://admin:hunter2@db?allowAllFiles=true":   "no parameter but sslmode",
		"postgres://admin:hunter2@db?sslmode=sometimes": "none of",
	} {
		_, err := ParseServer(url)
		require.ErrorContains(t, err, want, url)
		assert.NotContains(t, err.Error(), "hunter2")
	}
}

func TestCheckName(t *testing.T) {
	for engine, names := range map[Engine][]string{
		PostgreSQL: {"boss", "pg_x", "public", "template1", strings.Repeat("a", 64)},
		MySQL:      {"boss", "MySQL", "statehook", "a ", "a😀", "'a'", strings.Repeat("a", 33)},
	} {
		for _, name := range names {
			assert.Error(t, Server{Engine: engine, user: "boss"}.CheckName(name), "%s on %s", name, engine)
		}
	}
}

func TestTLSVerification(t *testing.T) {
	peer := httptest.NewUnstartedServer(nil)
	peer.Config.ErrorLog = log.New(io.Discard, "", 0)
	peer.StartTLS()
	defer peer.Close()
	ca := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: peer.Certificate().Raw})

	for _, test := range []struct {
		target      string
		ca, trusted bool
	}{
		{"127.0.0.1", true, true},
		{"other-name", true, false},
		{"other-name?sslmode=verify-ca", true, true},
		{"other-name?sslmode=require", false, true},
		{"127.0.0.1?sslmode=verify-ca", false, false},
		{"127.0.0.1?sslmode=verify-full", false, false},
	} {
		server, err := ParseServer("postgres://admin@" + test.target)
		require.NoError(t, err)
		if test.ca {
			server, err = server.Trusting(ca)
			require.NoError(t, err)
		}
		conn, err := tls.Dial("tcp", peer.Listener.Addr().String(), server.tlsConfig())
		if test.trusted {
			require.NoError(t, err, test)
			require.NoError(t, conn.Close())
		} else {
			require.Error(t, err, test)
			assert.Contains(t, describeOutage(err), "its certificate is not trusted")
		}
	}
}
