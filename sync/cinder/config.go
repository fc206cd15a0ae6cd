package cinder

import (
	"fmt"
	"maps"
	"slices"

	cinderv1 "github.com/statehook/statehook/api/cinder/v1alpha1"
	"github.com/statehook/statehook/internal/oslo"
	mc "github.com/statehook/statehook/metacontroller"
)

const (
	configDir   = "/etc/cinder/cinder.conf.d"
	stateDir    = "/var/lib/cinder"
	imageEtcDir = "/var/lib/openstack/etc/cinder"

	cinderConf    = "cinder.conf"
	schedulerConf = "scheduler.conf"
)

// wantConfig asks for the versioned ConfigMap, and returns its name.
func wantConfig(cinder *cinderv1.Cinder, res *mc.Response) (string, bool) {
	files, err := renderFiles(map[string]oslo.Config{
		cinderConf:    sharedConfig(cinder),
		schedulerConf: {"DEFAULT": {"host": schedulerName(cinder.Name)}},
	})
	if err != nil {
		res.Stall(mc.ConditionSpecValid, mc.ReasonInvalidSpec, "Correct the spec: %v.", err)
		return "", false
	}
	return res.WantVersionedConfigMap(childMeta(cinder.Name+"-config", cinder.Name, configComponent), files), true
}

// sharedConfig is what every process reads. The two logins come from the environment.
func sharedConfig(cinder *cinderv1.Cinder) oslo.Config {
	// The Pods have neither capabilities nor sudo to give to the helper.
	privsep := oslo.Options{"capabilities": "", "helper_command": "privsep-helper --config-dir " + configDir}
	return oslo.Config{
		"DEFAULT": {
			"api_paste_config":            imageEtcDir + "/api-paste.ini",
			"auth_strategy":               "noauth",
			"host":                        cinder.Name,
			"image_conversion_dir":        stateDir + "/conversion",
			"resource_query_filters_file": imageEtcDir + "/resource_filters.json",
			"state_path":                  stateDir,
			"use_stderr":                  "true",
		},
		"cinder_sys_admin":             privsep,
		"privsep_osbrick":              privsep,
		"coordination":                 {"backend_url": "file://" + stateDir + "/coordination"},
		"database":                     {"connection": "mysql+pymysql://placeholder"},
		"oslo_concurrency":             {"lock_path": stateDir + "/tmp"},
		"oslo_messaging_notifications": {"driver": "noop"},
		// Reply queues stay classic. As quorum queues they need use_queue_manager, which can crash a
		// process in its own PID namespace.
		"oslo_messaging_rabbit": {"rabbit_quorum_queue": "true"},
	}
}

func renderFiles(configs map[string]oslo.Config) (map[string]string, error) {
	files := map[string]string{}
	for _, name := range slices.Sorted(maps.Keys(configs)) {
		text, err := configs[name].Render()
		if err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
		files[name] = text
	}
	return files, nil
}
