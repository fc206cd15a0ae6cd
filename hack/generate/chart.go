package main

import (
	"errors"
	"fmt"
	"os"
	"regexp"
	"slices"

	rbacv1 "k8s.io/api/rbac/v1"
	"sigs.k8s.io/yaml"

	"github.com/statehook/statehook/internal/common/version"
	mc "github.com/statehook/statehook/metacontroller"
)

const chartDir = "charts/statehook"

// A system is a group of kinds that one key of the chart's value `systems` switches on.
// This map has the plurals of each system's kinds, by that key.
var systems = map[string][]string{
	"clusters": {
		"clusters", "backups", "scheduledbackups", "databaseroles", "poolers", "publications", "subscriptions",
	},
	"databases": {"databases"},
	"cinder":    {"cinders", "cinderbackends", "cinderbackupbackends"},
}

// chartSystem is all that the templates install for one system.
type chartSystem struct {
	CRDs        []string            `json:"crds"`
	Controllers []chartController   `json:"controllers"`
	Rules       []rbacv1.PolicyRule `json:"rules"`
	// OptionalRules are by their key in the value optionalKinds.
	OptionalRules map[string][]rbacv1.PolicyRule `json:"optionalRules"`
}

// chartController is what the templates need to write one CompositeController.
type chartController struct {
	Controller mc.CompositeController `json:"controller"`
	Routes     map[mc.Hook]string     `json:"routes"`
	// Switches has the key in optionalKinds of each optional child, by its plural.
	Switches map[string]string `json:"switches"`
}

// writeChart writes the data that the chart's templates read, and the chart's version.
func writeChart(all []mc.Definition) error {
	data := map[string]chartSystem{}
	kindsInSystems := 0
	for name, plurals := range systems {
		own := withPlurals(all, plurals)
		kindsInSystems += len(own)
		data[name] = chartSystem{
			CRDs:          crdsFor(own, all),
			Controllers:   controllersFor(own),
			Rules:         systemRules(own),
			OptionalRules: optionalRules(own),
		}
	}
	if kindsInSystems != len(all) {
		return errors.New("each kind must be in one of the systems of hack/generate/chart.go")
	}

	if err := writeChartData("systems.yaml", data); err != nil {
		return err
	}
	if err := writeChartData("rules.yaml", commonRules()); err != nil {
		return err
	}
	return writeChartVersion()
}

func withPlurals(all []mc.Definition, plurals []string) []mc.Definition {
	var selected []mc.Definition
	for _, definition := range all {
		if slices.Contains(plurals, definition.Parent.Plural) {
			selected = append(selected, definition)
		}
	}
	return selected
}

// crdFile returns the path, within the chart, that controller-gen writes a kind's CRD to.
func crdFile(parent mc.Resource) string {
	return "generated/crds/" + parent.Group() + "_" + parent.Plural + ".yaml"
}

// crdsFor returns the CRDs of a system's own kinds, and of the other systems' kinds that its hooks read.
// Metacontroller calls no hook for a parent that relates an unknown kind.
func crdsFor(own, all []mc.Definition) []string {
	used := map[string]bool{}
	for _, definition := range own {
		used[crdFile(definition.Parent)] = true
		for _, resource := range definition.Reads() {
			used[crdFile(resource)] = true
		}
	}
	var files []string
	for _, kind := range ownKinds(all) {
		if file := crdFile(kind); used[file] {
			files = append(files, file)
		}
	}
	return files
}

func controllersFor(definitions []mc.Definition) []chartController {
	var controllers []chartController
	for _, definition := range definitions {
		switches := map[string]string{}
		for _, child := range definition.Children {
			if child.Optional() {
				switches[child.Plural] = child.Switch
			}
		}
		controllers = append(controllers, chartController{
			Controller: definition.CompositeController(),
			Routes:     definition.Routes(),
			Switches:   switches,
		})
	}
	return controllers
}

func writeChartData(name string, data any) error {
	content, err := yaml.Marshal(data)
	if err != nil {
		return fmt.Errorf("encoding %s: %w", name, err)
	}
	return writeGenerated(chartDir+"/generated/"+name, content)
}

// writeChartVersion changes only two lines, because people write the rest of the file.
func writeChartVersion() error {
	const path = chartDir + "/Chart.yaml"
	content, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	versionLines := regexp.MustCompile(`(?m)^(version|appVersion): .*$`)
	content = versionLines.ReplaceAll(content, []byte("${1}: "+version.Version))
	return os.WriteFile(path, content, 0o644)
}
