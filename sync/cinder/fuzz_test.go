package cinder_test

import (
	"crypto/rand"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/statehook/statehook/internal/service/pki"
	"github.com/statehook/statehook/sync/cinder/internal/config"
	"github.com/statehook/statehook/sync/cinder/internal/drain"
)

func FuzzACABundleParsesToItself(f *testing.F) {
	authority, err := pki.Issuer{Now: time.Now(), Rand: rand.Reader}.NewAuthority("test")
	require.NoError(f, err)
	cert := string(authority.Cert)
	f.Add("\uFEFF" + strings.TrimSpace(cert) + cert + "# Key\n" + string(authority.Key))
	f.Fuzz(func(t *testing.T, text string) {
		bundle, err := config.ParseCABundle(text)
		if err != nil {
			require.Empty(t, bundle)
			return
		}
		again, err := config.ParseCABundle(bundle)
		require.NoError(t, err)
		require.Equal(t, bundle, again)
	})
}

func FuzzAPolicyKeepsItsRules(f *testing.F) {
	f.Add("\"volume:create\": &admin role:admin\n\"volume:delete\": *admin\ncount: 1\n")
	f.Fuzz(func(t *testing.T, text string) {
		rules, err := config.ParsePolicy([]byte(text))
		if err != nil || len(rules) == 0 {
			return
		}
		// The YAML library writes the name << as a merge key, and the character NEL as a space.
		if _, isMerge := rules["<<"]; isMerge || strings.Contains(fmt.Sprint(rules), "\u0085") {
			return
		}
		rendered, err := config.RenderPolicy(rules, nil)
		if err != nil {
			return
		}
		again, err := config.ParsePolicy([]byte(rendered))
		require.NoError(t, err)
		require.Equal(t, rules, again)
	})
}

func FuzzADrainReportNamesEachCause(f *testing.F) {
	f.Add(`{"left":5,"gigabytes":9,"blocked":[{"cause":"attached","count":4,"volumes":["a","b"]},{"cause":"new"}]}`)
	f.Fuzz(func(t *testing.T, message string) {
		report := drain.Parse(message)
		if report == nil {
			return
		}
		status := report.Status()
		require.Len(t, status.Blocked, len(report.Blocked))
		for _, blocked := range status.Blocked {
			require.NotNil(t, blocked.Volumes, "the CRD requires the list")
			require.Contains(t, report.DescribeBlocked(), blocked.Cause)
		}
	})
}
