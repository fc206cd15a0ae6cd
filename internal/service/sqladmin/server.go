package sqladmin

import (
	"cmp"
	"errors"
	"net"
	"net/netip"
	"net/url"
	"regexp"
	"strconv"
	"strings"
	"unicode"
)

// Engine is a family of SQL servers.
type Engine string

// The engines. MySQL includes MariaDB.
const (
	PostgreSQL Engine = "postgresql"
	MySQL      Engine = "mysql"
)

// Scheme is how URLs name the engine.
func (e Engine) Scheme() string {
	if e == PostgreSQL {
		return "postgres"
	}
	return string(e)
}

// Server is a SQL server, and an admin's login on it.
type Server struct {
	Engine     Engine
	Host, Port string
	// IP, if set, is dialled in place of Host, which is then never resolved. See [PinnedPostgres].
	IP string

	user, password string
	// database is the one that the admin of a PostgreSQL server connects to, and takes its locks in.
	database string
	sslMode  string
	// caPEM is the private CA that the server's certificate is checked against, or "" for the system's.
	caPEM string
}

var hostName = regexp.MustCompile(`^[A-Za-z0-9_][A-Za-z0-9_.-]*$`)

// ParseServer reads a postgres:// or mysql:// URL, whose only parameter is sslmode. Nothing else
// has a say in the connection. An error never quotes the URL, and completes the sentence "the URL ...".
func ParseServer(rawURL string) (Server, error) {
	if strings.ContainsFunc(rawURL, unicode.IsSpace) {
		return Server{}, errors.New("contains a space or a line break")
	}
	parsed, err := url.Parse(rawURL)
	// After a stray "@", what looks like the host may be a part of the password.
	if err != nil || strings.Contains(parsed.EscapedPath()+parsed.RawQuery, "@") || parsed.Fragment != "" {
		return Server{}, errors.New("is malformed; special characters in the password must be percent-encoded")
	}
	server := Server{Host: parsed.Hostname(), user: parsed.User.Username()}
	server.password, _ = parsed.User.Password()
	switch parsed.Scheme {
	case "postgres", "postgresql":
		server.Engine = PostgreSQL
		server.Port = cmp.Or(parsed.Port(), "5432")
		server.database = cmp.Or(strings.TrimPrefix(parsed.Path, "/"), "postgres")
	case "mysql":
		server.Engine = MySQL
		server.Port = cmp.Or(parsed.Port(), "3306")
	default:
		return Server{}, errors.New("must start with postgres:// or mysql://")
	}
	switch {
	case server.user == "":
		return Server{}, errors.New("names no user")
	case strings.ContainsRune(server.user+server.password+server.database, 0):
		return Server{}, errors.New("contains a NUL")
	case net.ParseIP(server.Host) == nil && !hostName.MatchString(server.Host):
		return Server{}, errors.New("must name one host")
	case server.portNumber() == 0:
		return Server{}, errors.New("has a port outside 1 to 65535")
	}
	server.sslMode, err = parseSSLMode(parsed.RawQuery)
	return server, err
}

// PinnedPostgres returns a server that is dialled at one IP, and must show a certificate for the host there. An
// error completes the sentence "the CA ...".
func PinnedPostgres(host string, at netip.AddrPort, user, password string, caPEM []byte) (Server, error) {
	server := Server{
		Engine:   PostgreSQL,
		Host:     host,
		Port:     strconv.Itoa(int(at.Port())),
		IP:       at.Addr().String(),
		user:     user,
		password: password,
		database: "postgres",
		sslMode:  sslVerifyFull,
	}
	return server.Trusting(caPEM)
}

// Address is the host and the port.
func (s Server) Address() string { return net.JoinHostPort(s.Host, s.Port) }

// portNumber is 0 if the port is not valid.
func (s Server) portNumber() uint16 {
	port, err := strconv.ParseUint(s.Port, 10, 16)
	if err != nil {
		return 0
	}
	return uint16(port)
}

// URI is the URL by which a tenant reaches its database.
func (s Server) URI(name, password string) string { return s.LoginURI(name, name, password) }

// LoginURI is the URL by which a login reaches a database. It needs nothing else on the client, and so does not
// verify the server.
func (s Server) LoginURI(database, user, password string) string {
	uri := s.uriWithoutTLS(database, user, password)
	switch {
	case s.Engine == MySQL:
		// MySQL's clients do not agree on a parameter for TLS.
	case s.tlsOptional():
		// That is the default of PostgreSQL's clients.
	case s.sslMode == sslDisable:
		uri.RawQuery = "sslmode=" + sslDisable
	default:
		// A mode that verifies the server would need the CA in a file on the client.
		uri.RawQuery = "sslmode=" + sslRequire
	}
	return uri.String()
}

// VerifiedURI is like [Server.LoginURI], for a client that has the CA. It is "" where that URL has no sslmode=require,
// which would override a stricter setting of the client's.
func (s Server) VerifiedURI(database, user, password string) string {
	if s.Engine == MySQL || s.tlsOptional() || s.sslMode == sslDisable {
		return ""
	}
	uri := s.uriWithoutTLS(database, user, password)
	uri.RawQuery = "sslmode=" + sslVerifyFull
	if s.sslMode == sslVerifyCA {
		// The certificate need not be for the host's name.
		uri.RawQuery = "sslmode=" + sslVerifyCA
	}
	return uri.String()
}

func (s Server) uriWithoutTLS(database, user, password string) url.URL {
	return url.URL{
		Scheme:  s.Engine.Scheme(),
		User:    url.UserPassword(user, password),
		Host:    s.Address(),
		Path:    "/" + database,
		RawPath: "/" + url.PathEscape(database),
	}
}
