package v1alpha1

import (
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/statehook/statehook/api"
	"github.com/statehook/statehook/api/internal/valid"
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
	// Level is the lowest level that is logged. The default is INFO.
	// +optional
	// +kubebuilder:validation:Enum=DEBUG;INFO;WARNING;ERROR;CRITICAL
	Level string `json:"level,omitempty"`
	// Debug turns on Cinder's debug mode, and lowers the level to DEBUG.
	// +optional
	Debug bool `json:"debug,omitempty"`
	// PerLoggerLevels sets the level of Python loggers, by name.
	// +optional
	PerLoggerLevels map[string]string `json:"perLoggerLevels,omitempty"`
}

// PolicyOverrides are rules of oslo.policy.
type PolicyOverrides struct {
	// Rules map the names of policies to their rules. They win over those in the ConfigMap.
	// +optional
	Rules map[string]string `json:"rules,omitempty"`
	// ConfigMapRef names a ConfigMap that has rules under the key policy.yaml.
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
		valid.EmptyOrOneOf(logging.Child("format"), o.Logging.Format, "text", "json"),
		valid.EmptyOrOneOf(logging.Child("level"), o.Logging.Level, logLevels...))
	for name, level := range o.Logging.PerLoggerLevels {
		key := logging.Child("perLoggerLevels").Key(name)
		errs = append(errs, slices.Concat(valid.Matching(key, name, loggerPattern), valid.OneOf(key, level, logLevels...))...)
	}
	if policy, path := o.PolicyOverrides, path.Child("policyOverrides"); policy != nil {
		errs = slices.Concat(errs, valid.Ref(path.Child("configMapRef"), policy.ConfigMapRef),
			valid.If(len(policy.Rules) > 0 || policy.ConfigMapRef != nil, path, valid.Omitted, "needs rules or configMapRef"))
		for name, rule := range policy.Rules {
			errs = append(errs, valid.If(name != "" && rule != "", path.Child("rules").Key(name), valid.Omitted, "must not be empty, which would let anyone in")...)
		}
	}
	for section, options := range o.ExtraConfig {
		path := path.Child("extraConfig").Key(section)
		errs = append(errs, slices.Concat(valid.Matching(path, section, sectionPattern),
			validateOptions(path, options, func(option string) bool { return guardedOption.MatchString(SectionName(section) + "." + option) }))...)
	}
	return valid.Sorted(errs)
}

func validateOptions(path *field.Path, options map[string]string, guarded func(string) bool) (errs field.ErrorList) {
	for option, value := range options {
		errs = append(errs, slices.Concat(valid.Matching(path.Key(option), option, optionPattern), valid.OneLine(path.Key(option), value),
			valid.If(!guarded(option), path.Key(option), valid.Omitted, "statehook sets this option"))...)
	}
	return valid.Sorted(errs)
}
