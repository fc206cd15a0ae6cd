package sqladmin

import (
	"context"
	"fmt"
	"strings"
	"testing"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/statehook/statehook/internal/testing/sqltest"
)

// scrape returns each counter's value and each histogram's count, by their label values
// in the order of the labels' names.
func scrape(t *testing.T, admin *Live) map[string]int {
	t.Helper()
	registry := prometheus.NewPedanticRegistry()
	require.NoError(t, registry.Register(admin))
	families, err := registry.Gather()
	require.NoError(t, err)
	samples := map[string]int{}
	for _, family := range families {
		require.Contains(t, []string{"statehook_sql_steps_total", "statehook_sql_step_duration_seconds"},
			family.GetName())
		for _, metric := range family.GetMetric() {
			var values []string
			for _, label := range metric.GetLabel() {
				values = append(values, label.GetValue())
			}
			count := int(metric.GetCounter().GetValue()) + int(metric.GetHistogram().GetSampleCount())
			samples[strings.Join(values, " ")] = count
		}
	}
	return samples
}

func TestEveryCounterStartsAtZero(t *testing.T) {
	samples := scrape(t, NewLive(DefaultPatience))
	assert.Len(t, samples, 2*(len(FaultPoints(PostgreSQL))+len(FaultPoints(MySQL))))
	assert.Subset(t, samples, map[string]int{"postgresql error drop": 0, "mysql ok unclaim": 0})
}

func (f fixture) testMetrics(t *testing.T) {
	f = newFixture(t, f.Server, f.AdminURL)
	tenant, engine := f.provision(t, "measured"), string(f.server.Engine)

	refused := tenant
	refused.Server = newFixture(t, f.Server, strings.Replace(f.AdminURL, sqltest.AdminPassword, "wrong", 1)).server
	require.Equal(t, AdminRefused, ReasonOf(f.admin.Ensure(t.Context(), refused)))

	require.Equal(t, Injected, ReasonOf(f.admin.Drop(t.Context(), failing(t, tenant, "drop"))))
	f.requireDropped(t, tenant)

	calledOff, callOff := context.WithCancel(t.Context())
	callOff()
	require.Equal(t, Pending, ReasonOf(f.admin.perform(calledOff, tenant, ensure, nil)))

	samples := scrape(t, f.admin)
	for labels, want := range map[string]int{
		"ok connect": 3, "error connect": 1, "connect": 4,
		"ok create-database": 1, "ok login": 1, "error login": 0,
		"ok drop": 1, "error drop": 1, "drop": 2, "ok drop-role": 1,
	} {
		assert.Equal(t, want, samples[engine+" "+labels], labels)
	}
	assert.NotRegexp(t, `measured|shop|127\.0\.0\.1`, fmt.Sprint(samples))
}
