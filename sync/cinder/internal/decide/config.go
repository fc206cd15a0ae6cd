package decide

import (
	"maps"
	"strings"

	corev1 "k8s.io/api/core/v1"

	cinderv1 "github.com/statehook/statehook/api/cinder/v1alpha1"
	mc "github.com/statehook/statehook/metacontroller"
	"github.com/statehook/statehook/sync/cinder/internal/build"
	"github.com/statehook/statehook/sync/cinder/internal/conditions"
	"github.com/statehook/statehook/sync/cinder/internal/config"
	"github.com/statehook/statehook/sync/cinder/internal/names"
	"github.com/statehook/statehook/sync/cinder/internal/observe"
	"github.com/statehook/statehook/sync/cinder/internal/rollout"
)

// Config asks for the versioned ConfigMap, and returns the software that reads it. It is false if the
// configuration cannot be made.
func Config(res *mc.Response, cinder *observe.Cinder) (rollout.Software, bool) {
	spec := cinder.Spec
	policy, havePolicy := readPolicy(res, cinder)
	bundles := &secretReader{
		res:       res,
		observed:  cinder.Observed,
		namespace: cinder.Namespace,
		condition: conditions.Config,
		reason:    "WaitingForConfig",
	}
	caBundle := bundles.readCABundle(spec.CABundleSecretRef)
	if !havePolicy || bundles.incomplete {
		return rollout.Software{}, false
	}

	inputs := config.Inputs{Policy: policy, CABundle: caBundle, VerifyBrokerName: verifyBrokerName(res, cinder)}
	inputs.AsFirstRelease = isUnchangedSinceFirstRelease(cinder, inputs)
	configuration := config.NewCinder(cinder.Name, spec, inputs)
	reportOverridden(res, configuration.Overridden)
	files, err := configuration.Render()
	if err != nil {
		res.RefuseSpec(err)
		return rollout.Software{}, false
	}

	metadata := build.Metadata(names.Of(cinder.Name, names.Config), cinder.Name, names.Config)
	configMap := res.WantVersionedConfigMap(metadata, files)
	return rollout.Software{
		Image:       spec.Image.Reference(),
		PullPolicy:  corev1.PullPolicy(spec.Image.PullPolicy),
		PullSecrets: spec.ImagePullSecrets,
		ConfigMap:   configMap,
		Files:       files.Shared(),
		Keystone:    spec.ServiceUser != nil,
	}, true
}

// isUnchangedSinceFirstRelease holds new options back until the configuration changes anyway, because an upgrade of
// statehook restarts nothing.
func isUnchangedSinceFirstRelease(cinder *observe.Cinder, inputs config.Inputs) bool {
	inputs.AsFirstRelease = true
	files, err := config.NewCinder(cinder.Name, cinder.Spec, inputs).Render()
	return err == nil && maps.Equal(files, cinder.NewestConfig())
}

// verifyBrokerName returns whether the broker's host name is to be checked, or nil to say nothing of it.
func verifyBrokerName(res *mc.Response, cinder *observe.Cinder) *bool {
	tls := cinder.Spec.Messaging.TLS
	switch {
	case tls == nil:
		return nil
	case tls.VerifyHostname != nil:
		return tls.VerifyHostname
	case config.IsInExtraConfig(cinder.Spec, config.BrokerSection, config.BrokerNameOption):
		return nil
	case config.LeavesBrokerNameUnchecked(cinder.NewestConfig()):
		// To begin now would restart every process, and cut them off from a broker whose certificate lacks the name.
		res.Warn(conditions.BrokerName, "BrokerNameUnchecked",
			"Any server with a certificate of the broker's CA passes as the broker. Set "+
				"spec.messaging.tls.verifyHostname to true once its certificate has the host name, or else to false.")
		return nil
	}
	return new(true)
}

func reportOverridden(res *mc.Response, options []string) {
	if len(options) == 0 {
		res.Note(conditions.ExtraConfig, true, "NoOwnedKeysOverridden",
			"spec.extraConfig replaces no option of statehook's.")
		return
	}
	res.Warn(conditions.ExtraConfig, "OwnedKeysOverridden",
		"spec.extraConfig replaces these options of statehook's: %s.", strings.Join(options, ", "))
}

// PolicyConfigMap names the user's ConfigMap with policy rules. It is empty if the spec names none.
func PolicyConfigMap(spec *cinderv1.CinderSpec) string {
	if policy := spec.PolicyOverrides; policy != nil && policy.ConfigMapRef != nil {
		return policy.ConfigMapRef.Name
	}
	return ""
}

// readPolicy returns the text of policy.yaml, or "" if the spec overrides nothing. It fails rather than
// leave rules out, which could let anyone in.
func readPolicy(res *mc.Response, cinder *observe.Cinder) (string, bool) {
	overrides := cinder.Spec.PolicyOverrides
	if overrides == nil {
		return "", true
	}

	var fromConfigMap map[string]string
	if name := PolicyConfigMap(cinder.Spec); name != "" {
		source := mc.ConfigMaps.Related(cinder.Observed, cinder.Namespace, name)
		if source == nil || source.Data[config.PolicyFile] == "" {
			res.Hold(conditions.Config, "WaitingForConfig",
				"Create the ConfigMap %s with the key %s, which spec.policyOverrides names.", name, config.PolicyFile)
			return "", false
		}
		rules, err := config.ParsePolicy([]byte(source.Data[config.PolicyFile]))
		if err != nil {
			res.Stall(conditions.Config, "ConfigError",
				"The key %s of ConfigMap %s must map names to rules: %v", config.PolicyFile, name, err)
			return "", false
		}
		fromConfigMap = rules
	}

	policy, err := config.RenderPolicy(fromConfigMap, overrides.Rules)
	if err != nil {
		res.Stall(conditions.Config, "ConfigError", "spec.policyOverrides cannot be written as YAML: %v", err)
		return "", false
	}
	return policy, true
}
