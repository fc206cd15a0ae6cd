package decide

import (
	"net/netip"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/statehook/statehook/internal/contract"
	mc "github.com/statehook/statehook/metacontroller"
	"github.com/statehook/statehook/sync/cluster/internal/observe"
)

// podSelectorFiles lists the addresses of each entry of spec.podSelectorRefs.
func podSelectorFiles(state *observe.State) map[string][]byte {
	files := map[string][]byte{}
	for _, entry := range state.Spec.PodSelectors {
		selector, err := metav1.LabelSelectorAsSelector(&entry.Selector)
		if err != nil {
			continue
		}
		file := contract.PodSelectorFile(entry.Name)
		addresses := selectedAddresses(mc.Pods.AllRelated(state.Objects, state.Namespace, nil), selector)
		switch {
		case len(addresses) > 0:
			files[file] = []byte(strings.Join(addresses, "\n"))
		case state.SpecInvalid:
			// An invalid spec may no longer relate the Pods that the last valid one selects. So the file stays.
			files[file] = nil
		}
	}
	return files
}

// selectedAddresses leaves out the Pods that have ended, whose addresses may already be those of others.
func selectedAddresses(pods []*corev1.Pod, selector labels.Selector) []string {
	var addresses []string
	for _, pod := range pods {
		if mc.PodEnded(pod) || !selector.Matches(labels.Set(pod.Labels)) {
			continue
		}
		for _, entry := range slices.Concat(pod.Status.PodIPs, []corev1.PodIP{{IP: pod.Status.PodIP}}) {
			if address, err := netip.ParseAddr(entry.IP); err == nil {
				addresses = append(addresses, netip.PrefixFrom(address, address.BitLen()).String())
			}
		}
	}
	slices.Sort(addresses)
	return slices.Compact(addresses)
}
