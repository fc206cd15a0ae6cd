package cinder

import (
	"cmp"
	"net"
	"net/netip"
	"net/url"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/statehook/statehook/api"
	mc "github.com/statehook/statehook/metacontroller"
)

// cephNetworksAnnotation on a satellite's Deployment lists the ranges that it calls, separated by spaces.
const cephNetworksAnnotation = api.KeyPrefix + "ceph-networks"

const (
	dnsPort, nfsPort            = 53, 2049
	monitorPort, oldMonitorPort = 3300, 6789
	firstCephPort, lastCephPort = 6800, 7300
)

func (p *planner) wantNetworkPolicy(brokerPorts []int) {
	wanted := p.spec.NetworkPolicy
	if wanted == nil {
		p.res.Release(mc.NetworkPolicies.Child(p.Observed, p.name))
		p.res.Pass(ConditionNetworkPolicy, "NetworkPolicyNotRequired", "spec.networkPolicy is not set.")
		return
	}
	if !p.seesSatellites() {
		return
	}
	ingress := networkingv1.NetworkPolicyIngressRule{Ports: tcpPorts(apiPort)}
	for _, source := range wanted.Ingress {
		ingress.From = append(ingress.From, networkingv1.NetworkPolicyPeer{NamespaceSelector: source.NamespaceSelector, PodSelector: source.PodSelector})
	}
	if gateway := p.spec.Gateway; gateway != nil {
		namespace := map[string]string{corev1.LabelMetadataName: cmp.Or(gateway.ParentRef.Namespace, p.namespace)}
		ingress.From = append(ingress.From, networkingv1.NetworkPolicyPeer{NamespaceSelector: &metav1.LabelSelector{MatchLabels: namespace}})
	}
	udpDNS := networkingv1.NetworkPolicyPort{Protocol: new(corev1.ProtocolUDP), Port: new(intstr.FromInt(dnsPort))}
	egress := []networkingv1.NetworkPolicyEgressRule{{Ports: append(tcpPorts(append(p.serverPorts(), brokerPorts...)...), udpDNS)}}
	if ceph := p.cephEgress(); len(ceph.To) > 0 {
		egress = append(egress, ceph)
	}
	for _, rule := range wanted.AdditionalEgress {
		rule := *rule.DeepCopy()
		for i := range rule.Ports {
			rule.Ports[i].Protocol = cmp.Or(rule.Ports[i].Protocol, new(corev1.ProtocolTCP))
		}
		egress = append(egress, rule)
	}
	wantAsIs(p, mc.NetworkPolicies, &networkingv1.NetworkPolicy{ObjectMeta: childMeta(p.name, p.name, configComponent), Spec: networkingv1.NetworkPolicySpec{
		PodSelector: metav1.LabelSelector{MatchLabels: map[string]string{nameLabel: "cinder", instanceLabel: p.name}},
		PolicyTypes: []networkingv1.PolicyType{networkingv1.PolicyTypeIngress, networkingv1.PolicyTypeEgress},
		Ingress:     []networkingv1.NetworkPolicyIngressRule{ingress}, Egress: egress,
	}}, ConditionNetworkPolicy, "NetworkPolicyReady")
}

func (p *planner) serverPorts() []int {
	ports := []int{dnsPort, nfsPort, int(p.spec.Database.Port)}
	add := func(text string) {
		if port, err := strconv.Atoi(text); err == nil {
			ports = append(ports, port)
		}
	}
	for _, address := range p.spec.Cache.Addresses() {
		_, port, _ := net.SplitHostPort(address)
		add(port)
	}
	endpoints := []string{p.spec.KeystoneEndpoint, p.spec.GlanceEndpoint}
	if p.spec.KeyManager != nil {
		endpoints = append(endpoints, p.spec.KeyManager.Barbican.Endpoint)
	}
	for _, endpoint := range endpoints {
		if parsed, err := url.Parse(endpoint); err == nil {
			add(cmp.Or(parsed.Port(), map[string]string{"http": "80", "https": "443"}[parsed.Scheme]))
		}
	}
	return ports
}

func (p *planner) cephEgress() networkingv1.NetworkPolicyEgressRule {
	var networks []string
	for _, deployment := range mc.Deployments.AllRelated(p.Observed, p.namespace, Labels(p.name)) {
		networks = append(networks, strings.Fields(deployment.Annotations[cephNetworksAnnotation])...)
	}
	rule := networkingv1.NetworkPolicyEgressRule{Ports: tcpPorts(monitorPort, oldMonitorPort, firstCephPort)}
	rule.Ports[2].EndPort = new(int32(lastCephPort))
	for _, network := range slices.Compact(slices.Sorted(slices.Values(networks))) {
		if _, err := netip.ParsePrefix(network); err == nil {
			rule.To = append(rule.To, networkingv1.NetworkPolicyPeer{IPBlock: &networkingv1.IPBlock{CIDR: network}})
		}
	}
	return rule
}

func tcpPorts(numbers ...int) (ports []networkingv1.NetworkPolicyPort) {
	for _, number := range slices.Compact(slices.Sorted(slices.Values(numbers))) {
		ports = append(ports, networkingv1.NetworkPolicyPort{Protocol: new(corev1.ProtocolTCP), Port: new(intstr.FromInt(number))})
	}
	return ports
}
