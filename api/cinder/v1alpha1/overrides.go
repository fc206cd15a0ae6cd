package v1alpha1

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/statehook/statehook/api"
)

// Overrides change the rendered configuration.
type Overrides struct {
	// Logging says what is logged, and how.
	// +optional
	Logging Logging `json:"logging,omitzero"`
	// PolicyOverrides replace rules of Cinder's access policy.
	// +optional
	PolicyOverrides *PolicyOverrides `json:"policyOverrides,omitempty"`
	// ExtraConfig goes into cinder.conf, by section and option. It wins over what statehook renders, but cannot
	// set logins, auth_strategy, api_paste_config or privsep. A $ is no reference to another option.
	// +optional
	ExtraConfig map[string]map[string]string `json:"extraConfig,omitempty"`
}

// Logging says what is logged, and how.
type Logging struct {
	// Format is text, the default, or json.
	// +optional
	// +kubebuilder:validation:Enum=text;json
	Format string `json:"format,omitempty"`
	// Level is the least that is logged. The default is INFO.
	// +optional
	// +kubebuilder:validation:Enum=DEBUG;INFO;WARNING;ERROR;CRITICAL
	Level string `json:"level,omitempty"`
	// Debug turns on Cinder's debug mode, and lowers Level to DEBUG.
	// +optional
	Debug bool `json:"debug,omitempty"`
	// PerLoggerLevels sets the level of Python loggers, by name.
	// +optional
	PerLoggerLevels map[string]string `json:"perLoggerLevels,omitempty"`
}

// PolicyOverrides are rules of oslo.policy.
type PolicyOverrides struct {
	// Rules are by name. They win over the ConfigMap's.
	// +optional
	Rules map[string]string `json:"rules,omitempty"`
	// ConfigMapRef names a ConfigMap with the key policy.yaml.
	// +optional
	ConfigMapRef *api.LocalRef `json:"configMapRef,omitempty"`
}

// SectionName is a section as oslo.config reads it.
func SectionName(written string) string {
	if strings.EqualFold(written, "DEFAULT") {
		return "DEFAULT"
	}
	return strings.ToLower(written)
}

var (
	optionPattern  = regexp.MustCompile(`^[A-Za-z0-9_]{1,256}$`)
	sectionPattern = regexp.MustCompile(`^[A-Za-z0-9_-]+$`)
	loggerPattern  = regexp.MustCompile(`^[A-Za-z0-9_.-]+$`)
	logLevels      = []string{"DEBUG", "INFO", "WARNING", "ERROR", "CRITICAL"}

	// These would switch authentication off, put a secret into a ConfigMap, or ask for privileges.
	guardedOption = regexp.MustCompile(`^(DEFAULT\.(auth_strategy|api_paste_config|transport_url)|database\.connection|` +
		`(keystone_authtoken|service_user|nova)\.password|(cinder_sys_admin|privsep_osbrick)\.(capabilities|helper_command))$`)
)

func (o *Overrides) validate(path *field.Path) field.ErrorList {
	logging := path.Child("logging")
	errs := slices.Concat(
		oneOf(logging.Child("format"), cmp.Or(o.Logging.Format, "text"), "text", "json"),
		oneOf(logging.Child("level"), cmp.Or(o.Logging.Level, "INFO"), logLevels...))
	for name, level := range o.Logging.PerLoggerLevels {
		key := logging.Child("perLoggerLevels").Key(name)
		errs = append(errs, slices.Concat(matches(key, name, loggerPattern), oneOf(key, level, logLevels...))...)
	}
	if policy, path := o.PolicyOverrides, path.Child("policyOverrides"); policy != nil {
		errs = slices.Concat(errs, validateRef(path.Child("configMapRef"), policy.ConfigMapRef),
			check(len(policy.Rules) > 0 || policy.ConfigMapRef != nil, path, omitted, "needs rules or configMapRef"))
		for name, rule := range policy.Rules {
			errs = append(errs, check(name != "" && rule != "", path.Child("rules").Key(name), omitted, "must not be empty, which would let anyone in")...)
		}
	}
	for section, options := range o.ExtraConfig {
		path := path.Child("extraConfig").Key(section)
		errs = append(errs, slices.Concat(matches(path, section, sectionPattern),
			validateOptions(path, options, func(option string) bool { return guardedOption.MatchString(SectionName(section) + "." + option) }))...)
	}
	return sorted(errs)
}

func validateOptions(path *field.Path, options map[string]string, guarded func(string) bool) (errs field.ErrorList) {
	for option, value := range options {
		errs = append(errs, slices.Concat(matches(path.Key(option), option, optionPattern), oneLine(path.Key(option), value),
			check(!guarded(option), path.Key(option), omitted, "statehook sets this option"))...)
	}
	return sorted(errs)
}
