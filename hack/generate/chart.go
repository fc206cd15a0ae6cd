package main

import (
	"errors"
	"os"
	"regexp"

	"sigs.k8s.io/yaml"

	"github.com/statehook/statehook/hooks"
	"github.com/statehook/statehook/internal/version"
	mc "github.com/statehook/statehook/metacontroller"
)

const chart = "charts/statehook"

// chartController is what templates/controllers.yaml makes a CompositeController from.
type chartController struct {
	Controller mc.CompositeController `json:"controller"`
	Routes     map[mc.Hook]string     `json:"routes"`
	// Switches has the key in optionalKinds of each optional child, by its plural.
	Switches map[string]string `json:"switches"`
}

func writeChart() error {
	var definitions []mc.Definition
	var controllers []chartController
	for _, kind := range hooks.All(hooks.Offline()) {
		definition := kind.Definition()
		definitions = append(definitions, definition)
		switches := map[string]string{}
		for _, child := range definition.Children {
			if child.Optional() {
				switches[child.Plural] = child.Switch
			}
		}
		controllers = append(controllers, chartController{definition.CompositeController(), definition.Routes(), switches})
	}
	return errors.Join(
		writeChartVersion(),
		writeChartData("controllers.yaml", controllers),
		writeChartData("rules.yaml", metacontrollerRules(definitions)),
		writeChartData("optional-rules.yaml", optionalRules(definitions)))
}

func writeChartData(name string, data any) error {
	content, err := yaml.Marshal(data)
	if err != nil {
		return err
	}
	return writeGenerated(chart+"/generated/"+name, content)
}

func writeChartVersion() error {
	const path = chart + "/Chart.yaml"
	content, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	versions := regexp.MustCompile(`(?m)^(version|appVersion): .*$`)
	return os.WriteFile(path, versions.ReplaceAll(content, []byte("${1}: "+version.Version)), 0o644)
}
