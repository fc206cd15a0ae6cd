package oslo

import (
	"flag"
	"net/url"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

// TestMain fixes the seed of the property test. The flag -rapid.seed still overrides it.
func TestMain(m *testing.M) {
	if err := flag.Set("rapid.seed", "1"); err != nil {
		panic(err)
	}
	m.Run()
}

func TestRenderSortsAndKeepsTextLiteral(t *testing.T) {
	rendered, err := Config{
		"nfs-a": {
			"dollars": `$host ${a} \$ $$`,
			"quoted":  `'a'`,
			"padded":  " a ",
			"wide":    "a\u00a0",
			"plain":   `a#b;c%d"`,
		},
		"DEFAULT": {"empty": ""},
	}.Render()
	require.NoError(t, err)
	assert.Equal(t, `[DEFAULT]
empty =

[nfs-a]
dollars = \$host \${a} \\$ \$\$
padded = " a "
plain = a#b;c%d"
quoted = "'a'"
wide = "a`+"\u00a0\"\n", rendered)
}

func TestRenderRefusesWhatWouldStartAnotherOption(t *testing.T) {
	for _, config := range []Config{
		{"a": {"b": "hunter2\nc = d"}},
		{"a": {"b": "hunter2\rc = d"}},
		{"a": {"b": "hunter2\xff"}},
		{"a": {"b = c": ""}},
		{"a]\n[b": {}},
	} {
		_, err := config.Render()
		require.Error(t, err, config)
		assert.NotContains(t, err.Error(), "hunter2")
	}
}

func TestParseTransport(t *testing.T) {
	for text, want := range map[string]Transport{
		"rabbit://u:p@mq\n": {"rabbit://u:p@mq", []int{5672}},
		"rabbit://u:$a@b:c#d?e f+100%@mq:5671/": {
			"rabbit://u:%24a%40b%3Ac%23d%3Fe%20f%2B100%25@mq:5671/",
			[]int{5671},
		},
		"rabbit://u:%2541%2c@[fd00::1]:1/$v?a=$b": {"rabbit://u:%2541%2C@[fd00::1]:1/%24v?a=%24b", []int{1}},
		"rabbit://u:$@a:1,v:$@b:2/%2F":            {"rabbit://u:%24@a:1,v:%24@b:2/%2F", []int{1, 2}},
	} {
		got, err := ParseTransport(text)
		require.NoError(t, err, text)
		assert.Equal(t, want, got)
	}
	for text, want := range map[string]error{
		"rabbit://u:a/b@mq/":     ErrSlashInLogin,
		"rabbit://u:a%2fb@mq/":   ErrSlashInLogin,
		"rabbit://a%2Fb:p@mq/":   ErrSlashInLogin,
		"rabbit://u:12,34@mq/":   ErrMalformedURL,
		"rabbit://u:p@mq:65536/": ErrMalformedURL,
		"rabbit://u:p@$host/":    ErrMalformedURL,
		"rabbit://mq/":           ErrMalformedURL,
		"amqp://u:p@mq/":         ErrMalformedURL,
	} {
		_, err := ParseTransport(text)
		assert.ErrorIs(t, err, want, text)
	}
}

func TestAURLThatNoProcessCouldGetIsRefused(t *testing.T) {
	withPassword := func(password string) error {
		_, err := ParseTransport("rabbit://u:" + password + "@mq/")
		return err
	}
	require.NoError(t, withPassword(strings.Repeat("x", maxURLBytes-len("rabbit://u:@mq/"))))
	require.ErrorIs(t, withPassword(strings.Repeat("x", maxURLBytes)), ErrURLTooLong)
	require.ErrorIs(t, withPassword(strings.Repeat("$", maxURLBytes/2)), ErrURLTooLong, "once it is encoded")
}

func TestAnyLoginSurvivesItsURL(t *testing.T) {
	text := rapid.StringOfN(rapid.RuneFrom([]rune("$%41@:/#?,+ \\\"'\r\né")), 1, 12, -1)
	rapid.Check(t, func(t *rapid.T) {
		user, password := text.Draw(t, "user"), text.Draw(t, "password")
		requireLogin := func(built string) {
			require.NotContains(t, built, "$")
			parsed, err := url.Parse(built)
			require.NoError(t, err)
			require.Equal(t, url.UserPassword(user, password), parsed.User)
		}

		database := DatabaseURL(user, password, "fd00::1", 3306, "cinder", nil)
		requireLogin(database)
		require.Equal(t, "[fd00::1]:3306/cinder", DatabaseAddress(database))

		// url.UserPassword leaves "$" bare, and also the comma that separates brokers.
		login := strings.ReplaceAll(url.UserPassword(user, password).String(), ",", "%2C")
		transport, err := ParseTransport("rabbit://" + login + "@mq/")
		if strings.Contains(user+password, "/") {
			require.ErrorIs(t, err, ErrSlashInLogin)
			return
		}
		require.NoError(t, err)
		requireLogin(transport.URL)
	})
}
