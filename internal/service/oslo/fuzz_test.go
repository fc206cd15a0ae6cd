package oslo

import (
	"net/url"
	"regexp"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"github.com/stretchr/testify/require"
)

var variable = regexp.MustCompile(`\$(\$|[A-Za-z_][\w.]*|\{[A-Za-z_][\w.]*\})`)

// readLikeOslo takes oslo.config's steps: split into lines, strip space, strip quotes, and substitute.
func readLikeOslo(text string) Config {
	strip := func(s string) string {
		return strings.TrimFunc(s, func(r rune) bool { return unicode.IsSpace(r) || r >= 0x1c && r <= 0x1f })
	}
	config, section := Config{}, ""
	for line := range strings.FieldsFuncSeq(text, func(r rune) bool { return r == '\n' || r == '\r' }) {
		if line[0] == '[' {
			section = strings.Trim(line, "[]")
			continue
		}
		name, value, _ := strings.Cut(line, "=")
		value = strip(value)
		if value != "" && value[0] == value[len(value)-1] && strings.ContainsAny(value[:1], `"'`) {
			value = value[1:max(1, len(value)-1)]
		}
		escaped := strings.ReplaceAll(value, `\$`, "$$")
		config.Set(section, strip(name), variable.ReplaceAllStringFunc(escaped, func(found string) string {
			if found == "$$" {
				return "$"
			}
			return "(another option's value)"
		}))
	}
	return config
}

var awkwardTexts = []string{
	"", "plain", `$a ${b} \$ $$ \`, `"quoted"`, `'`, " padded\u00a0", "a\n[b]", "p@ss:w,rd?#%41+", "a/b",
}

func FuzzINIReadsBack(f *testing.F) {
	for _, seed := range awkwardTexts {
		f.Add("DEFAULT", "option", seed)
	}
	name := regexp.MustCompile(`^[\w-]+$`)
	f.Fuzz(func(t *testing.T, section, option, value string) {
		config := Config{"zz": {"last": "kept"}}
		config.Set(section, option, value)
		text, err := config.Render()
		if !name.MatchString(section) || !name.MatchString(option) ||
			!utf8.ValidString(value) || strings.ContainsAny(value, "\r\n\x00") {
			require.Error(t, err)
			return
		}
		require.NoError(t, err)
		require.Equal(t, config, readLikeOslo(text))
	})
}

func FuzzURLsReadBack(f *testing.F) {
	for _, seed := range awkwardTexts {
		f.Add(seed, seed, seed)
	}
	f.Fuzz(func(t *testing.T, user, password, database string) {
		requireReadsBack := func(built, host, path string) {
			require.NotRegexp(t, `[$,\s]`, built, "oslo would expand, split or strip it")
			parsed, err := url.Parse(built)
			require.NoError(t, err)
			require.Equal(t, []any{url.UserPassword(user, password), host, path},
				[]any{parsed.User, parsed.Host, parsed.Path})
		}
		requireReadsBack(DatabaseURL(user, password, "db.invalid", 3306, database, nil),
			"db.invalid:3306", "/"+database)

		address := "rabbit://" + Login(user, password) + "@mq.invalid:5671/"
		transport, err := ParseTransport(address)
		if user == "" || strings.Contains(user+password, "/") || len(address) > maxURLBytes {
			require.Error(t, err)
			return
		}
		require.NoError(t, err)
		requireReadsBack(transport.URL, "mq.invalid:5671", "/")
	})
}

// The hooks store the result, and read that again for its ports.
func FuzzATransportParsesToItself(f *testing.F) {
	f.Add("rabbit://u:p@ss%41@mq:5671,v:$w@[fd00::1]/v host?a=#b\n")
	f.Add("rabbit://u:p@mq?a")
	f.Fuzz(func(t *testing.T, text string) {
		transport, err := ParseTransport(text)
		if err != nil {
			require.Contains(t, []error{ErrMalformedURL, ErrSlashInLogin, ErrURLTooLong}, err)
			return
		}
		require.NotEmpty(t, transport.Ports)
		require.NotRegexp(t, `[$\s]`, transport.URL)
		again, err := ParseTransport(transport.URL)
		require.NoError(t, err)
		require.Equal(t, transport, again)
	})
}
