package convert

import (
	"regexp"
	"slices"
	"strings"

	"github.com/statehook/statehook/internal/service/yamledit"
)

// copyOfLogin names the Secret that stands for one of CloudNativePG's, which is deleted with the old cluster.
func (m *move) copyOfLogin(o *object, at *yamledit.Node, login string) string {
	name := m.to + "-" + login + "-login"
	o.warn(at, "copy username and password of the Secret %s-%s, which goes with the old cluster, into a Secret %s",
		m.from, login, name)
	return name
}

// redirectNames changes the names in a spec that mean the old cluster's Pods and Secrets.
func (m *move) redirectNames(o *object) {
	for scalar := range o.root.Get("spec").Scalars() {
		label, text := labelOf(scalar), scalar.Text()
		generated, isOfSource := strings.CutPrefix(text, m.from+"-")
		switch {
		case text == m.from && (label == "cnpg.io/cluster" || label == "app.kubernetes.io/instance"),
			label == "cnpg.io/poolerName":
			if isInSelector(scalar) {
				scalar.Replace(yamledit.Text(m.newName(text)))
				o.note(scalar, "changed to %s, to select the new Pods", scalar.Text())
			}
		case !isOfSource:
		case scalar.Parent().Key() == "passwordSecret" && m.isGeneratedLogin(generated):
			scalar.Replace(yamledit.Text(m.copyOfLogin(o, scalar, generated)))
		case slices.Contains([]string{"ca", "server", "replication", "pooler"}, generated):
			o.warn(scalar, "if CloudNativePG made the Secret %s, it goes with the old cluster; name a copy", text)
		}
	}
}

func (m *move) isGeneratedLogin(login string) bool {
	return (login == "app" || login == "superuser") && !slices.Contains(m.ownLogins, m.from+"-"+login)
}

// labelOf returns the label whose value a scalar is, in matchLabels or in matchExpressions.
func labelOf(scalar *yamledit.Node) string {
	if values := scalar.Parent(); values != nil && values.Key() == "values" {
		return values.Parent().Get("key").Text()
	}
	return scalar.Key()
}

// isInSelector is true of the selectors of affinity and of spreading. Those of podSelectorRefs mean clients.
func isInSelector(node *yamledit.Node) bool {
	for ; node != nil; node = node.Parent() {
		if node.Key() == "labelSelector" {
			return true
		}
	}
	return false
}

// oldChildPattern captures the name of a Service or a Secret that CloudNativePG has made for the old cluster.
func oldChildPattern(cluster string) *regexp.Regexp {
	return regexp.MustCompile(
		`(?:^|[^\w-])(` + regexp.QuoteMeta(cluster) + `-(?:rw|ro|r|app|superuser|ca))(?:$|[^\w-])`)
}

// warnOfOldNames points at what a document of another kind knows of the old cluster.
func (m *move) warnOfOldNames(o *object, child *regexp.Regexp) {
	for scalar := range o.root.Scalars() {
		if match := child.FindStringSubmatch(scalar.Text()); match != nil {
			o.warn(scalar, "names %s, which does not lead to the new Cluster", match[1])
			return
		}
		if labelOf(scalar) == "cnpg.io/cluster" && scalar.Text() == m.from {
			o.warn(scalar, "is about the old cluster's Pods; the new ones may need the same")
			return
		}
	}
}

var (
	// addressClaim matches the annotations by which a Service takes a host name or a load balancer's address.
	addressClaim = regexp.MustCompile(
		`(?i)external-dns.*hostname|loadbalancerips|lb-?ipam.*ips|load-balancer-(name|ipv4)`)
	// trackingKey matches what deployment tools mark their objects with. They prune one that is not in their files.
	trackingKey = regexp.MustCompile(`^(argocd\.argoproj\.io/(tracking-id|instance)|app\.kubernetes\.io/instance|` +
		`meta\.helm\.sh/.*|(kustomize|helm)\.toolkit\.fluxcd\.io/name(space)?)$`)
)

// dropAddresses keeps a new Service from competing for the old one's clients.
func dropAddresses(o *object, template *yamledit.Node) {
	claims := []*yamledit.Node{template.Get("spec", "loadBalancerIP")}
	if address := template.Get("spec", "clusterIP"); address.Text() != "None" {
		claims = append(claims, address, template.Get("spec", "clusterIPs"))
	}
	for _, port := range template.Get("spec", "ports").Items() {
		claims = append(claims, port.Get("nodePort"))
	}
	for _, annotation := range template.Get("metadata", "annotations").Members() {
		if addressClaim.MatchString(annotation.Key()) {
			claims = append(claims, annotation)
		}
	}
	for _, claim := range claims {
		if claim != nil {
			o.warn(claim, "dropped: the old Service has that address; write it again once that is gone")
			o.remove(claim)
		}
	}
}

// dropTracking covers an object as kubectl prints it. Its copy does not belong to whatever made the original.
func dropTracking(o *object) {
	metadata := o.root.Get("metadata")
	if metadata.Get("uid") == nil {
		return
	}
	const reason = "whatever manages the old object would delete the new one"
	for _, entry := range slices.Concat(metadata.Get("labels").Members(), metadata.Get("annotations").Members()) {
		if trackingKey.MatchString(entry.Key()) {
			o.drop(entry, reason)
		}
	}
	o.drop(metadata.Get("ownerReferences"), reason)
}
