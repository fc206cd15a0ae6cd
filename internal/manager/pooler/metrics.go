package pooler

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"
)

// prefix starts the names that are CloudNativePG's. Most go on with a command of the console, and one of its columns.
const prefix = "cnpg_pgbouncer_"

// otherNames are those under which CloudNativePG serves a column of SHOW POOLS.
var otherNames = map[string]string{"sv_being_canceled": "sv_wait_cancels", "cl_waiting_cancel_req": "cl_cancel_req"}

// numbered are the values of SHOW POOLS that are words.
var numbered = map[string]string{"session": "1", "transaction": "2", "statement": "3"}

// exporter asks the console at each scrape.
type exporter struct {
	manager *manager

	// scraping lets one scrape run at a time, and guards the counts.
	scraping              sync.Mutex
	collections, failures int
}

func (e *exporter) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if in := e.manager.bouncer.input(); in == nil || in.MetricsTLS != (r.TLS != nil) {
		w.Header().Set("Connection", "close")
		http.Error(w, "PgBouncer has not started, or spec.monitoring.tls has changed", http.StatusServiceUnavailable)
		return
	}
	w.Header().Set("Content-Type", "text/plain; version=0.0.4; charset=utf-8")
	e.scrape(r.Context()).write(w)
}

func (e *exporter) scrape(ctx context.Context) page {
	e.scraping.Lock()
	defer e.scraping.Unlock()
	began := time.Now()
	samples := page{}
	err := e.collect(ctx, samples)
	e.collections++
	if err != nil {
		e.failures++
	}
	samples.add(prefix+"up", "", flag(err == nil))
	samples.add(prefix+"last_collection_error", "", flag(err != nil))
	samples.add(prefix+"collections_total", "", strconv.Itoa(e.collections))
	samples.add(prefix+"collection_errors_total", "", strconv.Itoa(e.failures))
	seconds := fmt.Sprint(time.Since(began).Seconds())
	samples.add(prefix+"collection_duration_seconds", `{collector="Collect.up"}`, seconds)
	if follower := e.manager.follower.Load(); follower != nil {
		samples.add("statehook_pooler_paused", "", flag(follower.IsPaused()))
		samples.add("statehook_pooler_watching", "", flag(follower.IsWatching()))
	}
	return samples
}

func (e *exporter) collect(ctx context.Context, samples page) error {
	bouncer := e.manager.bouncer
	lists, err := bouncer.command(ctx, "SHOW LISTS")
	if err != nil {
		return err
	}
	for _, list := range lists {
		samples.add(prefix+"lists_"+list["list"], "", list["items"])
	}
	pools, poolsErr := bouncer.command(ctx, "SHOW POOLS")
	for _, pool := range pools {
		labels := takeLabels(pool, "database", "user")
		pool["pool_mode"] = numbered[pool["pool_mode"]]
		for column, name := range otherNames {
			pool[name] = pool[column]
		}
		samples.addRow(prefix+"pools_", labels, pool)
	}
	stats, statsErr := bouncer.command(ctx, "SHOW STATS")
	for _, database := range stats {
		samples.addRow(prefix+"stats_", takeLabels(database, "database"), database)
	}
	return errors.Join(poolsErr, statsErr)
}

var escapeLabel = strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`).Replace

// takeLabels removes columns from a row, and spells them as labels. Clients choose the names in them.
func takeLabels(from row, columns ...string) string {
	var labels []string
	for _, column := range columns {
		labels = append(labels, column+`="`+escapeLabel(strings.ToValidUTF8(from[column], "?"))+`"`)
		delete(from, column)
	}
	return "{" + strings.Join(labels, ",") + "}"
}

func flag(isSet bool) string {
	if isSet {
		return "1"
	}
	return "0"
}

// page holds the samples by their name and their labels.
type page map[string]map[string]string

var metricName = regexp.MustCompile(`^[a-z0-9_]+$`)

// add skips what is no number, such as a column that a later PgBouncer has added.
func (p page) add(name, labels, value string) {
	if _, err := strconv.ParseFloat(value, 64); err != nil || !metricName.MatchString(name) {
		return
	}
	if p[name] == nil {
		p[name] = map[string]string{}
	}
	p[name][labels] = value
}

func (p page) addRow(start, labels string, columns row) {
	for column, value := range columns {
		p.add(start+column, labels, value)
	}
}

func (p page) write(w io.Writer) {
	for _, name := range slices.Sorted(maps.Keys(p)) {
		kind := "gauge"
		if strings.HasSuffix(name, "_total") {
			kind = "counter"
		}
		_, _ = fmt.Fprintf(w, "# TYPE %s %s\n", name, kind)
		for _, labels := range slices.Sorted(maps.Keys(p[name])) {
			_, _ = fmt.Fprintf(w, "%s%s %s\n", name, labels, p[name][labels])
		}
	}
}
