package main

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"k8s.io/apimachinery/pkg/util/validation"
)

func TestTheClusterDomainComesFromThePodsSearchList(t *testing.T) {
	for resolvConf, want := range map[string]string{
		"search hooks.svc.cluster.local svc.cluster.local cluster.local\n":            "cluster.local",
		"nameserver 10.96.0.10\nsearch hooks.svc.k8s.example svc.k8s.example corp\n":  "k8s.example",
		"search corp.example\thooks.svc.K8s.Example.\r\noptions ndots:5":              "k8s.example",
		"search other.svc.k8s.example svc.k8s.example\n":                              "",
		"# search hooks.svc.k8s.example\n\nsearch hooks.svc. hooks.svc.under_score\n": "",
		"": "",
	} {
		assert.Equal(t, want, clusterDomainIn(resolvConf, "hooks"), resolvConf)
	}
}

func FuzzAClusterDomainIsADNSName(f *testing.F) {
	f.Add("nameserver 10.96.0.10\nsearch corp.example hooks.svc.K8s.Example.\r\n")
	f.Fuzz(func(t *testing.T, resolvConf string) {
		if domain := clusterDomainIn(resolvConf, "hooks"); domain != "" {
			assert.Empty(t, validation.IsDNS1123Subdomain(domain))
			assert.Contains(t, strings.ToLower(resolvConf), "hooks.svc."+domain)
		}
	})
}
