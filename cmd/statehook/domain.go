package main

import (
	"log/slog"
	"os"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"
)

// detectClusterDomain returns the cluster's DNS domain if the service runs in a Pod of that namespace, or else "".
func detectClusterDomain(namespace string) string {
	// Outside a Pod the file may be absent.
	resolvConf, _ := os.ReadFile("/etc/resolv.conf")
	domain := clusterDomainIn(string(resolvConf), namespace)
	if domain != "" {
		slog.Info("found the cluster's domain", "domain", domain)
	}
	return domain
}

// clusterDomainIn looks for NAMESPACE.svc.DOMAIN, which the kubelet puts into the search list of every Pod.
func clusterDomainIn(resolvConf, namespace string) string {
	for line := range strings.Lines(resolvConf) {
		words := strings.Fields(strings.ToLower(line))
		if len(words) == 0 || words[0] != "search" {
			continue
		}
		for _, entry := range words[1:] {
			domain, found := strings.CutPrefix(strings.TrimSuffix(entry, "."), namespace+".svc.")
			if found && len(validation.IsDNS1123Subdomain(domain)) == 0 {
				return domain
			}
		}
	}
	return ""
}
