package convert_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"github.com/statehook/statehook/hooks"
	"github.com/statehook/statehook/internal/service/convert"
	"github.com/statehook/statehook/internal/service/manifest"
)

const (
	theirs = "postgresql.cnpg.io/v1"
	ours   = "statehook.dev/v1alpha1"
)

var kinds = hooks.Resources()

// run converts files that are named 1.yaml, 2.yaml and so on.
func run(files ...string) (text, notes string, err error) {
	return runIn(convert.New(kinds), files...)
}

func runIn(conversion *convert.Conversion, files ...string) (text, notes string, err error) {
	for index, file := range files {
		if err := conversion.Read(fmt.Sprintf("%d.yaml", index+1), strings.NewReader(file)); err != nil {
			return "", "", err
		}
	}
	text, list, err := conversion.Result()
	var lines strings.Builder
	for _, note := range list {
		lines.WriteString(note.String() + "\n")
	}
	return text, lines.String(), err
}

// converted also requires that the result converts to itself.
func converted(t *testing.T, files ...string) (text, notes string) {
	t.Helper()
	text, notes, err := run(files...)
	require.NoError(t, err)
	require.NotContains(t, notes, "could not be edited in place")
	again, _, err := run(text)
	require.NoError(t, err)
	require.Equal(t, text, again)
	return text, notes
}

func object(kind, name, spec string) string {
	return fmt.Sprintf("apiVersion: %s\nkind: %s\nmetadata: {name: %s}\nspec: {%s}\n", theirs, kind, name, spec)
}

func cluster(spec string) string {
	return object("Cluster", "pg", strings.TrimSuffix("instances: 3, storage: {size: 1Gi}, "+spec, ", "))
}

func annotated(annotations, text string) string {
	return strings.Replace(text, "metadata: {name: pg}", "metadata: {name: pg, annotations: {"+annotations+"}}", 1)
}

func asOurs(text string) string { return strings.ReplaceAll(text, theirs, ours) }

func TestAWholeSetUpKeepsItsCommentsAndItsOtherDocuments(t *testing.T) {
	for _, name := range []string{"git", "kubectl"} {
		text, notes := converted(t, fixture(t, name+".yaml"))
		golden(t, name+".converted.golden", text)
		golden(t, name+".notes.golden", notes)
	}
}

func TestAFileConvertsAlikeHoweverItWasSaved(t *testing.T) {
	clean := fixture(t, "git.yaml")
	want, wantNotes := converted(t, clean)
	for name, save := range map[string]func(string) string{
		"CRLF":                func(text string) string { return strings.ReplaceAll(text, "\n", "\r\n") },
		"a byte-order mark":   func(text string) string { return "\ufeff" + text },
		"no final line break": func(text string) string { return strings.TrimSuffix(text, "\n") },
	} {
		text, notes := converted(t, save(clean))
		assert.Equal(t, save(want), text, name)
		assert.Equal(t, wantNotes, notes, name)
	}
	wide, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)
	require.NoError(t, err)
	text, _ := converted(t, wide)
	assert.Equal(t, want, text)
}

func TestJSONStaysJSON(t *testing.T) {
	const head = `{"apiVersion": "%s", "kind": "Cluster", "metadata": {"name": "pg"}, ` +
		`"spec": {"instances": 2, "storage": {"size": "1Gi"}, %s}}`
	text, _ := converted(t, fmt.Sprintf(head, theirs, `"maxSyncReplicas": 1.0`))
	assert.JSONEq(t, fmt.Sprintf(head, ours,
		`"postgresql": {"synchronous": {"method": "any", "number": 1, "dataDurability": "preferred"}}`), text)
}

func TestSeveralFilesBecomeOneStream(t *testing.T) {
	text, _ := converted(t, `{"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "a"}}`,
		"\ufeff"+strings.TrimSpace(cluster("")), "", "---\n"+object("Backup", "b", "cluster: {name: pg}"))
	objects, err := manifest.Read(strings.NewReader(text))
	require.NoError(t, err)
	assert.Len(t, objects, 3)
}

func TestAllThatCannotBeKeptIsNamedAtOnce(t *testing.T) {
	text, _, err := run(fixture(t, "refused.yaml"), object("Publication", "all", "dbname: app"))
	require.Error(t, err)
	assert.Empty(t, text)
	golden(t, "refused.golden", err.Error()+"\n")
}

func TestAnObjectThatHasOnlyItsAPIVersionChangedIsFinished(t *testing.T) {
	text, _ := converted(t, asOurs(cluster("minSyncReplicas: 0, bootstrap: {initdb: {locale: de_DE.utf8}}")))
	assert.Equal(t, asOurs(cluster("bootstrap: {initdb: {locale: de_DE.utf8}}")), text)

	crontab := asOurs(object("ScheduledBackup", "s", `cluster: {name: pg}, schedule: "0 3 * * *"`))
	text, notes := converted(t, crontab)
	assert.Equal(t, crontab, text, "statehook's own five fields are crontab's")
	assert.Empty(t, notes)
}

func TestVariablesAreKeptAndHideNoOtherFault(t *testing.T) {
	const withVariables = `apiVersion: postgresql.cnpg.io/v1
kind: Cluster
metadata:
  name: ${APP}-db
  labels:
    app: ${APP}
spec:
  instances: ${INSTANCES}
  postgresql:
    synchronous: {method: any, number: 2}
  storage:
    size: ${SIZE:=1Gi}
`
	text, notes := converted(t, withVariables)
	assert.Equal(t, asOurs(withVariables), text)
	assert.Contains(t, notes, "1.yaml:4: warning: Cluster ${APP}-db: metadata.name: values with variables are kept")

	for _, field := range []string{"instanzes", "maxSyncReplicas"} {
		_, _, err := run(withVariables + "  " + field + ": ${NUMBER}\n")
		assert.ErrorContains(t, err, "spec."+field)
	}
}

func TestAVariableNeedsNoBracesAsAWholeValue(t *testing.T) {
	template := object("Cluster", "$name-db", "instances: $count, imageName: $image, storage: {size: $size}")
	text, notes := converted(t, template)
	assert.Equal(t, asOurs(template), text)
	assert.Contains(t, notes, "values with variables are kept unchecked")

	_, notes = converted(t, initDB("postInitSQL: ['DO $body$ BEGIN END $body$']"))
	assert.NotContains(t, notes, "variables")
}

func TestAnEmptyInputIsRefused(t *testing.T) {
	_, _, err := run("", "---\n# nothing\n")
	assert.EqualError(t, err, "the input is empty")
}

func TestEachFaultHasOneLine(t *testing.T) {
	_, _, err := run(object("Unknown", `"a\nb"`, ""))
	assert.ErrorContains(t, err, "Unknown a\ufffdb: kind")
}

func TestALargerFileThanTheLimitIsRefused(t *testing.T) {
	_, _, err := run(strings.Repeat("#", convert.MaxBytes+1))
	assert.EqualError(t, err, "1.yaml: the input is larger than 8 MiB")
}

func TestALongerListThanTheLimitIsRefused(t *testing.T) {
	const head = "apiVersion: v1\nkind: Other\nmetadata: {name: long}\nentries:\n"
	_, _, err := run(head + strings.Repeat("- a\n", 10_000))
	require.NoError(t, err)
	_, _, err = run(head + strings.Repeat("- a\n", 10_001))
	assert.ErrorContains(t, err, "a list or a mapping has more than 10000 entries")
}

func BenchmarkAListOfAThousandClusters(b *testing.B) {
	head, item, _ := strings.Cut(fixture(b, "kubectl.yaml"), "items:\n")
	item, tail, _ := strings.Cut(item, "kind: List\n")
	list := head + "items:\n" + strings.Repeat(item, 1000) + "kind: List\n" + tail
	b.SetBytes(int64(len(list)))
	b.ReportAllocs()
	for b.Loop() {
		_, _, err := run(list)
		require.NoError(b, err)
	}
}
