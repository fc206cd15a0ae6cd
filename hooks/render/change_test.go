package render

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"sigs.k8s.io/yaml"
)

func TestTheFixedFieldsAreThoseOfTheCRDs(t *testing.T) {
	type schema struct {
		Properties map[string]schema
		Rules      []struct{ Rule string } `json:"x-kubernetes-validations"`
	}
	files, _ := filepath.Glob("../../charts/statehook/generated/crds/*")
	require.NotEmpty(t, files)
	for _, file := range files {
		var crd struct {
			Spec struct {
				Names    struct{ Kind string }
				Versions []struct {
					Schema struct{ OpenAPIV3Schema schema }
				}
			}
		}
		content, err := os.ReadFile(file)
		require.NoError(t, err)
		require.NoError(t, yaml.Unmarshal(content, &crd))
		var fixed []string
		for name, field := range crd.Spec.Versions[0].Schema.OpenAPIV3Schema.Properties["spec"].Properties {
			for _, rule := range field.Rules {
				if rule.Rule == "self == oldSelf" && crd.Spec.Names.Kind != "Cluster" {
					fixed = append(fixed, name)
				}
			}
		}
		assert.ElementsMatch(t, fixed, fixedFields[crd.Spec.Names.Kind].fields, file)
	}
}
