package oslo

import (
	"errors"
	"net"
	"net/url"
	"regexp"
	"strconv"
	"strings"
)

const (
	defaultBrokerPort = 5672
	// The broker's URL reaches a process in one variable of its environment, which Linux limits to this.
	maxURLBytes = 128 << 10
)

// The faults of a broker's URL. None quotes the URL, which holds a password.
var (
	ErrSlashInLogin = errors.New(`the broker's user name or password contains "/", ` +
		`which oslo.messaging cannot send in any encoding`)
	ErrMalformedURL = errors.New(`the URL must have the form rabbit://user:password@host:port/vhost, ` +
		`with "," in a password written as %2C`)
	ErrURLTooLong = errors.New("the URL is longer than 128 KiB")
)

var (
	// brokerPattern captures the user, the password, the host and the port of one broker.
	brokerPattern = regexp.MustCompile(`(?s)^([^:]+):(.*)@([A-Za-z0-9._-]+|\[[0-9A-Fa-f:.]+\])(?::([0-9]{1,5}))?$`)
	escapePattern = regexp.MustCompile(`%[0-9A-Fa-f]{2}`)
	// unsafeInSuffix matches what must be percent-encoded in the vhost and the query.
	unsafeInSuffix = regexp.MustCompile(`[^!-~]|[$#]`)
)

// DatabaseURL returns the value of [database] connection for a MariaDB or MySQL database.
// The options are the driver's.
func DatabaseURL(user, password, host string, port int32, database string, options url.Values) string {
	address := net.JoinHostPort(host, strconv.Itoa(int(port)))
	query := strings.TrimSuffix("charset=utf8&"+options.Encode(), "&")
	return "mysql+pymysql://" + Login(user, password) + "@" + address + "/" + escape(database) + "?" + query
}

// Login is the part of a URL before the @.
func Login(user, password string) string { return escape(user) + ":" + escape(password) }

// DatabaseAddress returns the "host:port/database" of a [DatabaseURL], which is no secret.
// It is empty for anything else.
func DatabaseAddress(databaseURL string) string {
	parsed, err := url.Parse(databaseURL)
	if err != nil || parsed.User == nil {
		return ""
	}
	return parsed.Host + parsed.Path
}

// Transport is a broker's URL in a form that is safe as the value of transport_url.
type Transport struct {
	URL string
	// Ports has the port of each broker.
	Ports []int
}

// ParseTransport reads rabbit://user:password@host:port[,user:password@host:port...][/vhost][?query].
// A login may be percent-encoded or not. Only "," and a "%" before two hex digits have to be.
func ParseTransport(text string) (Transport, error) {
	if len(text) > maxURLBytes {
		return Transport{}, ErrURLTooLong
	}
	rest, isRabbit := strings.CutPrefix(strings.TrimSpace(text), "rabbit://")
	lastLogin := strings.LastIndex(rest, "@")
	if !isRabbit || lastLogin < 0 {
		return Transport{}, ErrMalformedURL
	}
	if strings.Contains(rest[:lastLogin], "/") {
		return Transport{}, ErrSlashInLogin
	}
	// The suffix is the vhost and the query. It follows the last broker.
	var suffix string
	if end := strings.IndexAny(rest[lastLogin:], "/?"); end >= 0 {
		suffix = rest[lastLogin+end:]
		rest = rest[:lastLogin+end]
	}

	var transport Transport
	brokers := strings.Split(rest, ",")
	for i, broker := range brokers {
		safe, port, err := parseBroker(broker)
		if err != nil {
			return Transport{}, err
		}
		brokers[i] = safe
		transport.Ports = append(transport.Ports, port)
	}
	transport.URL = "rabbit://" + strings.Join(brokers, ",") + unsafeInSuffix.ReplaceAllStringFunc(suffix, escape)
	if len(transport.URL) > maxURLBytes {
		return Transport{}, ErrURLTooLong
	}
	return transport, nil
}

// parseBroker returns user:password@host:port with its login percent-encoded, and the port.
func parseBroker(text string) (safe string, port int, err error) {
	parts := brokerPattern.FindStringSubmatch(text)
	if parts == nil {
		return "", 0, ErrMalformedURL
	}
	user, password := unescape(parts[1]), unescape(parts[2])
	address, writtenPort := parts[3], parts[4]
	if strings.Contains(user+password, "/") {
		return "", 0, ErrSlashInLogin
	}
	port = defaultBrokerPort
	if writtenPort != "" {
		port, err = strconv.Atoi(writtenPort)
		if err != nil || port < 1 || port > 65535 {
			return "", 0, ErrMalformedURL
		}
		address += ":" + writtenPort
	}
	return Login(user, password) + "@" + address, port, nil
}

// escape encodes all but the unreserved characters. url.UserPassword would leave "$", which oslo.config expands.
func escape(text string) string { return strings.ReplaceAll(url.QueryEscape(text), "+", "%20") }

// unescape keeps a "%" that starts no escape, as Python does.
func unescape(text string) string {
	return escapePattern.ReplaceAllStringFunc(text, func(code string) string {
		decoded, _ := url.PathUnescape(code)
		return decoded
	})
}
