package postgres

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/statehook/statehook/internal/common/usertext"
	"github.com/statehook/statehook/internal/contract"
)

const bindPasswordOption = "ldapbindpasswd"

// BindPassword is that of the account which searches the directory, or "" if the settings name none. It leaves out
// what an editor adds to a file.
func (c Config) BindPassword() (string, error) {
	ref := c.LDAP.BindPassword()
	if ref == nil {
		return "", nil
	}
	password := usertext.Line(c.Files[contract.SecretFile(*ref)])
	if password == "" || strings.ContainsAny(password, "\r\n\x00") {
		return "", fmt.Errorf("spec.postgresql.ldap needs a password of one line in the key %s of Secret %s",
			ref.Key, ref.Name)
	}
	return password, nil
}

// ldapRule lets nobody in while the bind password is unusable. The next rule would take passwords that the directory
// has never seen.
func (c Config) ldapRule() string {
	password, err := c.BindPassword()
	if err != nil {
		return "host all all all reject"
	}
	words := []string{"host all all all ldap"}
	add := func(option, value string) {
		words = append(words, option+`="`+strings.ReplaceAll(value, `"`, `""`)+`"`)
	}
	addIfSet := func(option, value string) {
		if value != "" {
			add(option, value)
		}
	}
	add("ldapserver", c.LDAP.Server)
	addIfSet("ldapscheme", c.LDAP.Scheme)
	if c.LDAP.Port != 0 {
		add("ldapport", strconv.Itoa(int(c.LDAP.Port)))
	}
	if c.LDAP.TLS {
		add("ldaptls", "1")
	}
	if bind := c.LDAP.BindAsAuth; bind != nil {
		add("ldapprefix", bind.Prefix)
		add("ldapsuffix", bind.Suffix)
	}
	if search := c.LDAP.BindSearchAuth; search != nil {
		add("ldapbasedn", search.BaseDN)
		addIfSet("ldapsearchattribute", search.SearchAttribute)
		addIfSet("ldapsearchfilter", search.SearchFilter)
		addIfSet("ldapbinddn", search.BindDN)
		// This comes last, because HideBindPassword hides the rest of the line.
		addIfSet(bindPasswordOption, password)
	}
	return strings.Join(words, " ")
}

// HideBindPassword is for a line of PostgreSQL's messages. At each failed login, it logs the whole rule that matched.
func HideBindPassword(line string) string {
	if before, _, found := strings.Cut(line, bindPasswordOption+"="); found {
		return before + bindPasswordOption + "=(hidden)"
	}
	return line
}
