package instance

import (
	"encoding/json"
	"fmt"
	"net"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/statehook/statehook/api/v1alpha1"
	"github.com/statehook/statehook/internal/contract"
	"github.com/statehook/statehook/internal/testing/sqltest"
)

// subscribeTo has the managers keep a subscription to each of the external clusters. All have that password.
func (c cluster) subscribeTo(password string, ports map[string]int) {
	ref := v1alpha1.KeyRef{Name: "source", Key: "password"}
	var input contract.LogicalInput
	var externals []v1alpha1.ExternalCluster
	for name, port := range ports {
		connection := map[string]string{"host": "127.0.0.1", "port": fmt.Sprint(port), "user": "superuser"}
		if name == "mute" {
			connection["connect_timeout"] = "0"
		}
		externals = append(externals,
			v1alpha1.ExternalCluster{Name: name, Password: &ref, ConnectionParameters: connection})
		request := contract.LogicalRequest{Version: name, Owner: contract.LogicalOwner{Name: name}}
		request.Subscription = &v1alpha1.SubscriptionSpec{
			LogicalObject:       v1alpha1.LogicalObject{DBName: "postgres", Name: name},
			ExternalClusterName: name,
			PublicationName:     "pub",
		}
		input.Publishers = append(input.Publishers, name)
		input.Requests = append(input.Requests, request)
	}
	file, err := json.Marshal(input)
	require.NoError(c[0].t, err)
	c.change(func(p pod) {
		p.Spec.ExternalClusters = externals
		p.Files[contract.LogicalFile] = file
		p.Files[contract.SecretFile(ref)] = []byte(password)
	})
}

func (p pod) awaitOutcome(version, reason string) string {
	state := p.await(func(state published) bool { return state.Logical.Outcomes[version].Reason == reason })
	assert.Empty(p.t, state.Problem)
	return state.Logical.Outcomes[version].Message
}

func TestFullASubscriptionNamesItsConflictsAndSurvivesAFailover(t *testing.T) {
	c := newPairOf(t, sqltest.NewestPostgresBin(t))
	publisher := sqltest.StartPostgres(t)
	publisher.Restart(t, "--wal_level=logical")
	publisher.Exec(t, "CREATE TABLE items (id int PRIMARY KEY)", "INSERT INTO items VALUES (1)",
		"CREATE PUBLICATION pub FOR TABLE items")
	mute, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	defer mute.Close()
	require.NoError(t, c[0].Execute(t.Context(),
		"ALTER TABLE public.items ADD PRIMARY KEY (id), ADD CONSTRAINT picky CHECK (id <> 1)"))
	c.useShortLease()
	c.change(func(p pod) {
		p.Spec.PostgreSQL.Synchronous = &v1alpha1.Synchronous{Number: 1, DataDurability: v1alpha1.DurabilityPreferred}
		p.Spec.PostgreSQL.Parameters = map[string]string{"wal_retrieve_retry_interval": "1s"}
	})

	t.Log("A publisher that hangs holds up neither the report nor another subscription")
	c.subscribeTo(sqltest.SuperuserPassword, map[string]int{
		"feed": publisher.Port, "mute": mute.Addr().(*net.TCPAddr).Port,
	})
	hash := c[0].Files.Hash()
	applied := c[0].await(func(state published) bool { return state.Applied == hash })
	assert.NotContains(t, applied.Logical.Outcomes, "mute")
	assert.Contains(t, c[0].awaitOutcome("feed", contract.LogicalCopyFailing), `check constraint "picky"`)
	require.NoError(t, c[0].Execute(t.Context(), "ALTER TABLE public.items DROP CONSTRAINT picky"))
	c[0].awaitOutcome("feed", contract.LogicalReplicating)
	assert.Contains(t, c[0].awaitOutcome("mute", contract.LogicalPublisherUnavailable), "no answer")

	t.Log("A conflict is named, without its row")
	c[0].insert(424242)
	publisher.Exec(t, "INSERT INTO items VALUES (424242), (2)")
	message := c[0].awaitOutcome("feed", contract.LogicalApplyFailing)
	assert.Regexp(t, `conflict.*public.items.*finished at`, message)
	assert.NotContains(t, message, "424242")
	require.NoError(t, c[0].Execute(t.Context(), "DELETE FROM public.items WHERE id = 424242"))
	c[0].awaitOutcome("feed", contract.LogicalReplicating)

	t.Log("The replica has the password, and reports nothing until it takes over")
	assert.FileExists(t, c[1].Passfile("feed"))
	assert.Empty(t, c[1].awaitRole(contract.Replica).Logical.Outcomes)
	c[0].crash(syscall.SIGQUIT)
	publisher.Exec(t, "INSERT INTO items VALUES (3)")
	c[1].awaitPrimary()
	c[1].awaitOutcome("feed", contract.LogicalReplicating)
	c[1].awaitValue("SELECT string_agg(id::text, ' ' ORDER BY id) FROM public.items", "1 2 3 424242")
	assert.NotContains(t, c[0].Log()+c[1].Log(), sqltest.SuperuserPassword)

	t.Log("A staged generation leaves everything alone")
	c[1:].change(func(p pod) { p.Plan.Generation.IsStaged = true })
	c[1].await(func(state published) bool { return len(state.Logical.Outcomes) == 0 })
}
