package cluster

import (
	"maps"
	"strconv"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/statehook/statehook/api"
)

// CloudNativePG's keys, on which dashboards, policies and scripts already select.
const (
	labelCluster  = "cnpg.io/cluster"
	labelInstance = "cnpg.io/instanceName"
	labelPodRole  = "cnpg.io/podRole"
	labelJobRole  = "cnpg.io/jobRole"

	annotationOperatorVersion = "cnpg.io/operatorVersion"
	annotationNodeSerial      = "cnpg.io/nodeSerial"
	annotationInstanceSerial  = "cnpg.io/instanceSerial"
	annotationClaimStatus     = "cnpg.io/pvcStatus"

	podRoleInstance = "instance"
)

// annotationSpecHash on a Pod or Job sums up what it was made from.
const annotationSpecHash = api.KeyPrefix + "spec-hash"

// annotationPartners on a filled data claim names the instance's other claims.
const annotationPartners = api.KeyPrefix + "partners"

// metadata is what every child starts from.
func (p *planner) metadata(name string) metav1.ObjectMeta {
	metadata := metav1.ObjectMeta{
		Name: name,
		Labels: map[string]string{
			labelCluster:                   p.cluster.Name,
			"app.kubernetes.io/name":       "postgresql",
			"app.kubernetes.io/instance":   p.cluster.Name,
			"app.kubernetes.io/component":  "database",
			"app.kubernetes.io/managed-by": "statehook",
		},
		Annotations: map[string]string{},
	}
	maps.Copy(metadata.Labels, p.cluster.Spec.InheritedMetadata.Labels)
	maps.Copy(metadata.Annotations, p.cluster.Spec.InheritedMetadata.Annotations)
	return metadata
}

// instanceMetadata is for the claims, Jobs and Pod of one instance.
func (p *planner) instanceMetadata(name string, of *instance) metav1.ObjectMeta {
	metadata := p.metadata(name)
	metadata.Labels[labelInstance] = of.name
	metadata.Annotations[annotationOperatorVersion] = p.OperatorVersion
	metadata.Annotations[annotationNodeSerial] = strconv.Itoa(of.serial)
	metadata.Annotations[annotationInstanceSerial] = strconv.Itoa(of.serial)
	return metadata
}
