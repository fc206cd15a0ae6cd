// Package config turns a Cinder's spec into the files of its ConfigMap, and says where Pods find their
// files. A new option of cinder.conf goes here. The package touches nothing.
package config

import (
	"fmt"
	"maps"
	"slices"
	"strconv"

	cinderv1 "github.com/statehook/statehook/api/cinder/v1alpha1"
	"github.com/statehook/statehook/internal/service/oslo"
	"github.com/statehook/statehook/sync/cinder/internal/names"
)

// DefaultSection is the section of oslo.config for options that belong to no group.
const DefaultSection = "DEFAULT"

// Files are the contents of files, by name.
type Files map[string]string

// Add renders an oslo.config file.
func (f Files) Add(name string, content oslo.Config) error {
	text, err := content.Render()
	if err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	f[name] = text
	return nil
}

// Shared names the files that every process reads, sorted.
func (f Files) Shared() []string {
	all := slices.Sorted(maps.Keys(f))
	return slices.DeleteFunc(all, func(name string) bool { return name == SchedulerFile })
}

// Cinder is the configuration of a Cinder, before it is rendered.
type Cinder struct {
	// Overridden lists the options of statehook's that spec.extraConfig has replaced, sorted.
	Overridden []string

	name    string
	options oslo.Config
	// otherFiles are those that are not in the format of oslo.config.
	otherFiles Files
}

// Inputs are what the configuration needs beyond the spec. Each may be left empty.
type Inputs struct {
	// Policy is the result of [RenderPolicy].
	Policy string
	// CABundle is the result of [ParseCABundle].
	CABundle string
	// VerifyBrokerName is the value of the [BrokerNameOption].
	VerifyBrokerName *bool
	// AsFirstRelease leaves out what statehook 0.1.0 did not set.
	AsFirstRelease bool
}

// A scheduler that starts together with a volume process, as in a drain, can miss its first report. The next may take
// two minutes, and by default the scheduler fails new volumes after one.
const (
	schedulerWaitOption  = "scheduler_driver_init_wait_time"
	schedulerWaitSeconds = "180"
)

// NewCinder works out the configuration.
func NewCinder(name string, spec *cinderv1.CinderSpec, inputs Inputs) Cinder {
	options := baseOptions(name, spec)
	otherFiles := Files{}
	setUnlessEmpty(options, DefaultSection, "default_volume_type", spec.DefaultVolumeType)
	addOpenStack(options, &spec.OpenStack)
	addLogging(options, otherFiles, spec.Logging)
	if inputs.Policy != "" {
		options.Set("oslo_policy", "policy_file", SharedDir+"/"+PolicyFile)
		otherFiles[PolicyFile] = inputs.Policy
	}
	if inputs.CABundle != "" {
		trustCABundle(options, &spec.OpenStack)
		otherFiles[CABundleFile] = inputs.CABundle
	}
	if inputs.VerifyBrokerName != nil {
		options.Set(BrokerSection, BrokerNameOption, strconv.FormatBool(*inputs.VerifyBrokerName))
	}
	if !inputs.AsFirstRelease && !IsInExtraConfig(spec, DefaultSection, schedulerWaitOption) {
		options.Set(DefaultSection, schedulerWaitOption, schedulerWaitSeconds)
	}
	// This comes last, so that the user's options win.
	overridden := addExtraConfig(options, spec)
	return Cinder{Overridden: overridden, name: name, options: options, otherFiles: otherFiles}
}

// Render returns the files of the ConfigMap. It fails on a name or a value that oslo.config cannot hold.
func (c Cinder) Render() (Files, error) {
	files := maps.Clone(c.otherFiles)
	if err := files.Add(CinderFile, c.options); err != nil {
		return nil, err
	}
	scheduler := oslo.Config{DefaultSection: {"host": names.Of(c.name, names.Scheduler)}}
	if err := files.Add(SchedulerFile, scheduler); err != nil {
		return nil, err
	}
	return files, nil
}

// baseOptions are those that every Cinder has. The logins are not among them: they come from the environment.
func baseOptions(name string, spec *cinderv1.CinderSpec) oslo.Config {
	return oslo.Config{
		DefaultSection: {
			"api_paste_config":            imageEtcDir + "/api-paste.ini",
			"auth_strategy":               "noauth",
			"debug":                       strconv.FormatBool(spec.Logging.Debug),
			"host":                        name,
			"image_conversion_dir":        StateDir + "/conversion",
			"resource_query_filters_file": imageEtcDir + "/resource_filters.json",
			"state_path":                  StateDir,
			"use_stderr":                  "true",
		},
		"cinder_sys_admin":             privsepOptions(),
		"privsep_osbrick":              privsepOptions(),
		"coordination":                 {"backend_url": "file://" + StateDir + "/coordination"},
		"database":                     {"connection": "mysql+pymysql://placeholder"},
		"oslo_concurrency":             {"lock_path": StateDir + "/tmp"},
		"oslo_messaging_notifications": {"driver": "noop"},
		BrokerSection:                  brokerOptions(&spec.Messaging),
	}
}

// privsepOptions start the privileged helper without privileges: the Pods have neither capabilities nor sudo.
func privsepOptions() oslo.Options {
	return oslo.Options{
		"capabilities":   "",
		"helper_command": "privsep-helper --config-dir " + SharedDir,
	}
}

func brokerOptions(messaging *cinderv1.Messaging) oslo.Options {
	options := oslo.Options{
		"rabbit_quorum_queue":           "true",
		"rabbit_transient_quorum_queue": "true",
		"use_queue_manager":             "true",
	}
	if messaging.TLS != nil {
		options["ssl"] = "true"
		options[brokerCAOption] = BrokerCADir + "/" + names.CAKey
	}
	return options
}

// addExtraConfig sets the user's options, and lists those that were already set.
func addExtraConfig(options oslo.Config, spec *cinderv1.CinderSpec) []string {
	var overridden []string
	for _, written := range slices.Sorted(maps.Keys(spec.ExtraConfig)) {
		section := cinderv1.SectionName(written)
		for option, value := range spec.ExtraConfig[written] {
			if _, isSet := options[section][option]; isSet {
				overridden = append(overridden, fmt.Sprintf("[%s] %s", section, option))
			}
			options.Set(section, option, value)
		}
	}
	slices.Sort(overridden)
	return overridden
}

// IsInExtraConfig reports whether the user sets an option.
func IsInExtraConfig(spec *cinderv1.CinderSpec, section, option string) bool {
	return slices.Contains(ExtraOptions(spec)[section], option)
}

// ExtraOptions returns the names of the options that the user sets, sorted, by section.
func ExtraOptions(spec *cinderv1.CinderSpec) map[string][]string {
	bySection := map[string][]string{}
	for written, options := range spec.ExtraConfig {
		section := cinderv1.SectionName(written)
		bySection[section] = slices.AppendSeq(bySection[section], maps.Keys(options))
		slices.Sort(bySection[section])
	}
	return bySection
}
