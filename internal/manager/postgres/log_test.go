package postgres

import (
	"encoding/json"
	"fmt"
	stdlog "log"
	"log/slog"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

type loggedRecord struct {
	Level, Msg, Logger, Severity, Session, SQLState string
	Detail, Hint, Statement, Anweisung, Error       string
}

// recordChannel gets one write for each record.
type recordChannel chan loggedRecord

func (c recordChannel) Write(line []byte) (int, error) {
	var record loggedRecord
	err := json.Unmarshal(line, &record)
	c <- record
	return len(line), err
}

func (c recordChannel) next(t *testing.T) loggedRecord {
	t.Helper()
	select {
	case record := <-c:
		return record
	case <-time.After(time.Minute):
		t.Fatal("no record came")
		return loggedRecord{}
	}
}

// startLog returns a log that stays open until the end of the test.
func startLog(t *testing.T) (*serverLog, *os.File, recordChannel) {
	t.Helper()
	records, logger := make(recordChannel, 100), slog.Default()
	slog.SetDefault(slog.New(slog.NewJSONHandler(records, nil)))
	reader, writer, err := newLogSocket()
	require.NoError(t, err)
	log, ended := &serverLog{}, make(chan struct{})
	go func() {
		defer close(ended)
		defer reader.Close()
		log.read(reader)
	}()
	t.Cleanup(func() {
		require.NoError(t, writer.Close())
		<-ended
		slog.SetDefault(logger)
		// The default logger writes through package log, which would go on filling the channel.
		stdlog.SetOutput(os.Stderr)
		assert.Empty(t, records, "there are further records")
	})
	return log, writer, records
}

func TestEachMessageIsOneRecordThatDoesNotWaitForTheNext(t *testing.T) {
	_, writer, records := startLog(t)
	long := strings.Repeat("x", 1<<20)
	for text, want := range map[string]loggedRecord{
		"[7 23505] [a@b] ERROR:  one\n\ttwo\n[7 23505] [a@b] DETAIL:  d\n[7 23505] [a@b] HINT:  h\n" +
			"[7 23505] [a@b] STATEMENT:  SELECT\n\t\n\t[7 00000] LOG:  quoted\n": {
			Level: "ERROR", Msg: "one\ntwo", Severity: "ERROR", Session: "a@b", SQLState: "23505",
			Detail: "d", Hint: "h", Statement: "SELECT\n\n[7 00000] LOG:  quoted",
		},
		"[7 00000] LOG:  " + long + "\n": {Level: "INFO", Msg: long, Severity: "LOG", SQLState: "00000"},
		"[7 00000] DEBUG:  a: b\n":       {Level: "DEBUG", Msg: "a: b", Severity: "DEBUG", SQLState: "00000"},
		"[7 01000] ПРЕДУПРЕЖДЕНИЕ:  w\n": {Level: "WARN", Msg: "w", Severity: "WARNING", SQLState: "01000"},
		"[7 22012] HATA:  unknown\n":     {Level: "ERROR", Msg: "unknown", Severity: "HATA", SQLState: "22012"},
		"sh: not found\n":                {Level: "INFO", Msg: "sh: not found"},
		"[7 22012] FEHLER:  f\n[7 22012] ANWEISUNG:  s\n": {
			Level: "ERROR", Msg: "f", Severity: "ERROR", SQLState: "22012", Anweisung: "s",
		},
	} {
		_, err := writer.WriteString(text)
		require.NoError(t, err)
		want.Logger = "postgres"
		assert.Equal(t, want, records.next(t))
	}
}

func TestANestedManagersRecordKeepsItsLevelAndExplainsAnExit(t *testing.T) {
	log, writer, records := startLog(t)
	_, err := writer.WriteString(`{"time":"2030-01-01T00:00:00Z","level":"ERROR","msg":"refused","error":"e"}` + "\n" +
		"[7 XX000] FATAL:  no file\n[7 XX000] HINT:  look\n[7 XX000] STATEMENT:  secret\n[7 00000] LOG:  bye\n")
	require.NoError(t, err)
	assert.Equal(t, loggedRecord{Level: "ERROR", Msg: "refused", Error: "e"}, records.next(t))
	assert.Equal(t, "no file", records.next(t).Msg)
	assert.Equal(t, "bye", records.next(t).Msg)
	assert.Equal(t, "refused; no file (look)", log.complaints())
}

func TestLongRecordsOfSeveralProcessesDoNotMix(t *testing.T) {
	if _, err := os.Stat("/proc/self"); err != nil {
		t.Skip("only Linux names the writer of each piece")
	}
	_, writer, records := startLog(t)
	var want, got []string
	var processes []*exec.Cmd
	for pid := range 4 {
		message := strings.Repeat(strings.Repeat(fmt.Sprint(pid), 9973)+"\n", 200) + "end"
		want = append(want, message)
		file := filepath.Join(t.TempDir(), "record")
		text := fmt.Sprintf("[%d 00000] LOG:  %s\n", pid, strings.ReplaceAll(message, "\n", "\n\t"))
		require.NoError(t, os.WriteFile(file, []byte(text), 0o600))
		process := exec.Command("dd", "bs=4M", "if="+file)
		process.Stdout = writer
		require.NoError(t, process.Start())
		processes = append(processes, process)
	}
	for _, process := range processes {
		require.NoError(t, process.Wait())
		got = append(got, records.next(t).Msg)
	}
	assert.ElementsMatch(t, want, got)
}
