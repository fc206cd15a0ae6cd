package postgres

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/statehook/statehook/api/v1alpha1"
	"github.com/statehook/statehook/internal/contract"
)

// replicationMap lets users give the replication role a certificate with another name. It is named as CloudNativePG's.
const replicationMap = "cnpg_streaming_replica"

// superuserRule trusts the socket, which only this container reaches.
const superuserRule = "local all,replication " + Superuser + " trust"

// fixedRules come before the user's.
var fixedRules = []string{
	superuserRule,
	"hostssl postgres,replication " + contract.ReplicationRole + " all cert map=" + replicationMap,
	"local all " + contract.MetricsRole + " trust",
}

// poolerRules follow those while the Cluster has a Pooler.
var poolerRules = []string{
	"hostssl postgres " + contract.PoolerRole + " all cert",
	"host all " + contract.PoolerRole + " all reject",
}

// rolesOutsideDirectory keep their own passwords under LDAP. Most have none, and a namesake in the directory must not
// get their rights.
var rolesOutsideDirectory = []string{
	Superuser, contract.AdminRole, contract.ReplicationRole, contract.MetricsRole, contract.PoolerRole,
}

// AccessConfig is the part of [UserConfig] that says who may log in.
func AccessConfig(spec *v1alpha1.ClusterSpec) Config {
	return Config{HBA: spec.PostgreSQL.PgHBA, Ident: spec.PostgreSQL.PgIdent, LDAP: spec.PostgreSQL.LDAP}
}

// AccessRule is a line of pg_hba.conf.
type AccessRule struct {
	Text string
	// Field is where it comes from, below spec.postgresql. It is empty for one of the manager's own.
	Field string
}

// AccessRules are the lines of an instance's pg_hba.conf.
func (c Config) AccessRules() []AccessRule {
	var rules []AccessRule
	add := func(field string, texts ...string) {
		for _, text := range texts {
			rules = append(rules, AccessRule{Text: text, Field: field})
		}
	}
	add("", fixedRules...)
	if c.HasPoolers {
		add("", poolerRules...)
	}
	for i, rule := range c.HBA {
		add(fmt.Sprintf("pg_hba[%d]", i), c.expandPodSelector(rule)...)
	}
	if c.LDAP != nil {
		add("", "host all "+strings.Join(rolesOutsideDirectory, ",")+" all scram-sha-256")
		add("ldap", c.ldapRule())
	}
	add("", "host all all all scram-sha-256")
	return rules
}

// expandPodSelector repeats a rule for each address of the Pods that it names, and so drops it if there are none.
func (c Config) expandPodSelector(rule string) []string {
	before, selector, after, found := v1alpha1.CutPodSelector(rule)
	if !found {
		return []string{rule}
	}
	var rules []string
	for address := range strings.FieldsSeq(string(c.Files[contract.PodSelectorFile(selector)])) {
		rules = append(rules, before+address+after)
	}
	return rules
}

// AccessFiles picks the [Config.Files] for rules that may be those of an earlier spec. Where the input has no usable
// password for them, or no longer knows one of their selectors, they keep the file that they have.
func (c Config) AccessFiles(input *Input) contract.Input {
	offered := Config{LDAP: c.LDAP, Files: input.Files}
	files := contract.Input{}
	pick := func(name string, isOffered bool) {
		files[name] = c.Files[name]
		if isOffered {
			files[name] = offered.Files[name]
		}
	}
	if ref := c.LDAP.BindPassword(); ref != nil {
		_, err := offered.BindPassword()
		pick(contract.SecretFile(*ref), err == nil)
	}
	for _, rule := range c.HBA {
		if _, name, _, found := v1alpha1.CutPodSelector(rule); found {
			isNamed := func(selector v1alpha1.PodSelector) bool { return selector.Name == name }
			pick(contract.PodSelectorFile(name), slices.ContainsFunc(input.Spec.PodSelectors, isNamed))
		}
	}
	return files
}

// writeAccessFiles gives a private server no rule but the superuser's.
func (s *Server) writeAccessFiles(config Config) error {
	rules := []AccessRule{{Text: superuserRule}}
	var maps []string
	if !s.Private {
		rules = config.AccessRules()
		// The user's lines come first, so that their numbers are those of the spec.
		ownMap := replicationMap + " " + contract.ReplicationRole + " " + contract.ReplicationRole
		maps = slices.Concat(config.Ident, []string{ownMap, ""})
	}
	var hba []byte
	for _, rule := range rules {
		hba = fmt.Appendln(hba, rule.Text)
	}
	return errors.Join(replaceFile(s.hbaFile(), hba), replaceFile(s.identFile(), []byte(strings.Join(maps, "\n"))))
}
