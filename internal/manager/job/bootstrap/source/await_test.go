package source

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/statehook/statehook/api/v1alpha1"
	"github.com/statehook/statehook/internal/contract"
	"github.com/statehook/statehook/internal/manager/postgres"
)

func TestAnExternalPasswordWorksHoweverItWasSaved(t *testing.T) {
	external := &v1alpha1.ExternalCluster{Name: "origin", Password: &v1alpha1.KeyRef{Name: "login", Key: "password"}}
	files := contract.Input{contract.SecretFile(*external.Password): []byte("\ufeffhunter2\r\n")}
	server := externalServer(postgres.Layout{}, external, files)
	assert.Contains(t, server.env, "PGPASSWORD=hunter2")
	assert.NotContains(t, server.connInfo, "pass", "a parameter would take the variable's place")
}
