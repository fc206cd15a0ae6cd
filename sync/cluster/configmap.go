package cluster

import (
	"encoding/json"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/statehook/statehook/api/v1alpha1"
	"github.com/statehook/statehook/internal/bounded"
	"github.com/statehook/statehook/internal/pgpod"
	mc "github.com/statehook/statehook/metacontroller"
)

const (
	// keyVolumes lists the claims that hold the Cluster's data, a line for each. It is absent until there is any.
	keyVolumes = "volumes"
	// keySwitchover is the last request for a switchover that was carried out.
	keySwitchover = "switchover"
)

func configMap(cluster string) string { return cluster + "-config" }

// wantConfigMap hands the spec to the managers. It is also the Cluster's memory, which a wiped
// status is not, and so it is retained along with the volumes that it describes.
func (p *planner) wantConfigMap(switchedOver string) {
	data := map[string]string{pgpod.SpecFile: encode(p.cluster.Spec), pgpod.PlanFile: encode(p.wholePlan())}
	if switchedOver != "" {
		data[keySwitchover] = switchedOver
	}
	for _, file := range []string{pgpod.SpecFile, pgpod.PlanFile} {
		if data[file] != p.remembered(file) {
			p.res.Wait(ConditionConfigApplied, "Applying", "Waiting for ConfigMap %s to take the spec.", configMap(p.cluster.Name))
		}
	}
	var filled []string
	for _, one := range p.instances {
		filled = append(filled, one.lost...)
		for _, claim := range one.claims {
			if one.filled || slices.Contains(p.filledClaims(), claim.Name) {
				filled = append(filled, claim.Name)
			}
		}
	}
	if slices.Sort(filled); len(filled) > 0 {
		data[keyVolumes] = strings.Join(filled, "\n")
	}
	p.res.Want(&corev1.ConfigMap{ObjectMeta: p.retained(p.metadata(configMap(p.cluster.Name))), Data: data})
}

func encode(value any) string {
	encoded, err := json.Marshal(value)
	if err != nil {
		panic("a decoded value cannot be encoded: " + err.Error())
	}
	return string(encoded)
}

func (p *planner) wholePlan() pgpod.Plan {
	plan := p.plan
	for _, one := range p.usable() {
		if one.filled {
			plan.Members = append(plan.Members, one.name)
		} else {
			plan.Joining = append(plan.Joining, one.name)
		}
	}
	for _, tablespace := range p.cluster.Spec.Tablespaces {
		if slices.ContainsFunc(p.usable(), func(one *instance) bool { return one.runsWithout(tablespace.VolumeName()) }) {
			plan.PendingTablespaces = append(plan.PendingTablespaces, tablespace.Name)
		}
	}
	return plan
}

// lastPlan is the one that the managers can see.
func (p *planner) lastPlan() (plan pgpod.Plan) {
	_ = json.Unmarshal([]byte(p.remembered(pgpod.PlanFile)), &plan)
	return plan
}

func (p *planner) remembered(key string) string {
	if memory := mc.ConfigMaps.Child(p.Observed, configMap(p.cluster.Name)); memory != nil {
		return memory.Data[key]
	}
	return ""
}

func (p *planner) filledClaims() []string { return strings.Fields(p.remembered(keyVolumes)) }

// lastValid returns the Cluster with the spec that was last acted on, or nil.
func (p *planner) lastValid() *v1alpha1.Cluster {
	last := &v1alpha1.Cluster{ObjectMeta: p.cluster.ObjectMeta}
	if bounded.Unmarshal([]byte(p.remembered(pgpod.SpecFile)), &last.Spec) != nil {
		return nil
	}
	// Users can edit the ConfigMap too.
	if last.Default(); len(last.Validate()) > 0 {
		return nil
	}
	return last
}
