package cinder

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"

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
	defaults      = "DEFAULT"
)

// wantConfig asks for the versioned ConfigMap, and returns the software that reads it.
func (p *planner) wantConfig() (Software, bool) {
	config, files := p.sharedConfig(), map[string]string{}
	addOpenStack(config, &p.spec.OpenStack)
	addLogging(config, files, p.spec.Logging)
	if !p.addPolicy(config, files) {
		return Software{}, false
	}
	p.addExtraConfig(config)
	if !renderInto(files, p.res, map[string]oslo.Config{cinderConf: config, schedulerConf: {defaults: {"host": nameOf(p.name, schedulerComponent)}}}) {
		return Software{}, false
	}
	return Software{
		Image: p.spec.Image.Reference(), PullPolicy: corev1.PullPolicy(p.spec.Image.PullPolicy), Keystone: p.spec.ServiceUser != nil,
		ConfigMap: p.res.WantVersionedConfigMap(childMeta(nameOf(p.name, configComponent), p.name, configComponent), files),
		Files:     slices.DeleteFunc(slices.Sorted(maps.Keys(files)), func(name string) bool { return name == schedulerConf }),
	}, true
}

// sharedConfig is what every process reads. The logins come from the environment.
func (p *planner) sharedConfig() oslo.Config {
	// The Pods have neither capabilities nor sudo to give to the helper.
	privsep := oslo.Options{"capabilities": "", "helper_command": "privsep-helper --config-dir " + configDir}
	broker := oslo.Options{"rabbit_quorum_queue": "true", "rabbit_transient_quorum_queue": "true", "use_queue_manager": "true"}
	if p.spec.Messaging.TLS != nil {
		broker["ssl"], broker["ssl_ca_file"] = "true", brokerCADir+"/"+caKey
	}
	return oslo.Config{
		defaults: {
			"api_paste_config":            imageEtcDir + "/api-paste.ini",
			"auth_strategy":               "noauth",
			"debug":                       strconv.FormatBool(p.spec.Logging.Debug),
			"host":                        p.name,
			"image_conversion_dir":        stateDir + "/conversion",
			"resource_query_filters_file": imageEtcDir + "/resource_filters.json",
			"state_path":                  stateDir,
			"use_stderr":                  "true",
		},
		"cinder_sys_admin":             privsep,
		"privsep_osbrick":              maps.Clone(privsep),
		"coordination":                 {"backend_url": "file://" + stateDir + "/coordination"},
		"database":                     {"connection": "mysql+pymysql://placeholder"},
		"oslo_concurrency":             {"lock_path": stateDir + "/tmp"},
		"oslo_messaging_notifications": {"driver": "noop"},
		"oslo_messaging_rabbit":        broker,
	}
}

// keystoneSections each log in as the service user.
var keystoneSections = []string{"keystone_authtoken", "service_user", "nova"}

func addOpenStack(config oslo.Config, cloud *cinderv1.OpenStack) {
	set := func(section, option, value string) {
		if value != "" {
			config.Set(section, option, value)
		}
	}
	set(defaults, "glance_api_servers", cloud.GlanceEndpoint)
	if tenant := cloud.InternalTenant; tenant != nil {
		set(defaults, "cinder_internal_tenant_project_id", tenant.ProjectID)
		set(defaults, "cinder_internal_tenant_user_id", tenant.UserID)
	}
	user := cloud.ServiceUser
	if user == nil {
		return
	}
	set(defaults, "auth_strategy", "keystone")
	for _, section := range keystoneSections {
		config[section] = oslo.Options{
			"auth_type": "password", "auth_url": cloud.KeystoneEndpoint, "username": user.Username, "project_name": user.ProjectName,
			"user_domain_name": user.UserDomainName, "project_domain_name": user.ProjectDomainName,
		}
		set(section, "region_name", cloud.Region)
	}
	set("keystone_authtoken", "www_authenticate_uri", cloud.KeystonePublicEndpoint)
	set("keystone_authtoken", "memcached_servers", memcachedServers(cloud.Cache))
	set("service_user", "send_service_user_token", "true")
	set("nova", "interface", "internal")
	if manager := cloud.KeyManager; manager != nil {
		config["key_manager"] = oslo.Options{"backend": "barbican"}
		config["barbican"] = oslo.Options{"barbican_endpoint": manager.Barbican.Endpoint, "barbican_endpoint_type": "internal", "auth_endpoint": cloud.KeystoneEndpoint}
	}
}

// memcachedServers spells the addresses for python-memcached, which reads an IPv6 one only after a prefix.
func memcachedServers(cache *cinderv1.Cache) string {
	servers := slices.Clone(cache.Addresses())
	for i, server := range servers {
		if strings.HasPrefix(server, "[") {
			servers[i] = "inet6:" + server
		}
	}
	return strings.Join(servers, ",")
}

func (p *planner) addExtraConfig(config oslo.Config) {
	var overridden []string
	for _, written := range slices.Sorted(maps.Keys(p.spec.ExtraConfig)) {
		section := cinderv1.SectionName(written)
		for option, value := range p.spec.ExtraConfig[written] {
			if _, owned := config[section][option]; owned {
				overridden = append(overridden, fmt.Sprintf("[%s] %s", section, option))
			}
			config.Set(section, option, value)
		}
	}
	if slices.Sort(overridden); len(overridden) > 0 {
		p.res.Warn(ConditionExtraConfig, "OwnedKeysOverridden", "spec.extraConfig replaces these options of statehook's: %s.", strings.Join(overridden, ", "))
	} else {
		p.res.Note(ConditionExtraConfig, true, "NoOwnedKeysOverridden", "spec.extraConfig replaces no option of statehook's.")
	}
}

// renderInto adds the files, or refuses the spec.
func renderInto(files map[string]string, res *mc.Response, configs map[string]oslo.Config) bool {
	for _, name := range slices.Sorted(maps.Keys(configs)) {
		text, err := configs[name].Render()
		if err != nil {
			res.RefuseSpec(fmt.Errorf("%s: %w", name, err))
			return false
		}
		files[name] = text
	}
	return true
}
