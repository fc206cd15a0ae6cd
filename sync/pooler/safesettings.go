package pooler

import (
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"

	"github.com/statehook/statehook/api/v1alpha1"
	"github.com/statehook/statehook/internal/service/podspec"
	mc "github.com/statehook/statehook/metacontroller"
)

// warnOfUnsafeSettings names each setting that switches a safety rule off.
func warnOfUnsafeSettings(parent *v1alpha1.Pooler, res *mc.Response) {
	spec := &parent.Spec
	pod := podTemplate(parent, "", defaultUser)
	warnings := podspec.SecurityWarnings(&pod.ObjectMeta, &pod.Spec)
	warnIf := func(isUnsafe bool, warning string) {
		if isUnsafe {
			warnings = append(warnings, warning)
		}
	}
	parameters := spec.PgBouncer.Parameters
	serverMode := parameters["server_tls_sslmode"]
	warnIf(parameters["auth_type"] == "trust" || slices.ContainsFunc(spec.PgBouncer.PgHBA, trusts),
		"The method trust lets clients in without a password, and on to the connections that others have opened.")
	warnIf(parameters["client_tls_sslmode"] == "disable", "With client_tls_sslmode disable, no client can use TLS.")
	warnIf(serverMode != "" && !strings.HasPrefix(serverMode, "verify-"),
		"With server_tls_sslmode "+serverMode+", PgBouncer does not check PostgreSQL's certificate.")
	warnIf(spec.DeploymentStrategy.Type == appsv1.RecreateDeploymentStrategyType,
		"With the deploymentStrategy Recreate, no Pod serves while the Pods are replaced.")
	if len(warnings) > 0 {
		res.Warn(ConditionSafeSettings, "UnsafeSettings", "%s", strings.Join(warnings, " "))
	}
}

func trusts(rule string) bool {
	fields := v1alpha1.PoolerRuleFields(rule)
	return len(fields) > 0 && fields[len(fields)-1] == "trust"
}
