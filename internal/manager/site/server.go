package site

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"time"

	"github.com/statehook/statehook/api/v1alpha1"
	"github.com/statehook/statehook/internal/common/pgtext"
	"github.com/statehook/statehook/internal/common/wal"
	"github.com/statehook/statehook/internal/manager/postgres"
)

// answerLimit ends a question, whatever connect_timeout a user has set.
const answerLimit = 10 * time.Second

// Why a server has given no answer. After any other error, it is there, and has refused the question.
var (
	// ErrDown means that nothing listens at its address, or that it is shutting down.
	ErrDown = errors.New("is down")
	// ErrSilent means that its address cannot be found or reached, or that it hangs.
	ErrSilent = errors.New("cannot be reached")
)

// ErrOtherDatabase means that a server or an archive has another system identifier.
var ErrOtherDatabase = errors.New("another database")

// SourceConnInfo reaches a replica cluster's source. It holds no secret.
func SourceConnInfo(layout postgres.Layout, source *v1alpha1.ExternalCluster) string {
	// A source with the same name would take an instance's name for that of its own replica.
	parameters := map[string]string{"application_name": layout.Cluster + "_site"}
	maps.Copy(parameters, layout.ExternalParameters(source))
	return pgtext.ConnInfo(parameters)
}

// Server is what a running server has said.
type Server struct {
	History wal.History
	// LSN is how far it can send WAL.
	LSN        uint64
	InRecovery bool
}

// AskServer needs only the right to stream. It fails for a server that this instance could never follow.
func AskServer(ctx context.Context, connInfo string, own Own) (Server, error) {
	// A session is read-only in recovery, and also where that is the default.
	output, err := psql(ctx, connInfo,
		"IDENTIFY_SYSTEM", "SHOW transaction_read_only", "SHOW default_transaction_read_only")
	if err != nil {
		return Server{}, err
	}
	fields := strings.FieldsFunc(output, func(r rune) bool { return r == '|' || r == '\n' })
	if len(fields) != 5 {
		return Server{}, fmt.Errorf("gives an answer that cannot be read: %.200q", output)
	}
	system, lsn, isReadOnly, isDefault := fields[0], fields[2], fields[3] == "on", fields[4] == "on"
	timeline, _ := strconv.ParseUint(fields[1], 10, 64)
	if system != own.System {
		return Server{}, fmt.Errorf("is %w, with the system identifier %s and not %s",
			ErrOtherDatabase, system, own.System)
	}
	server := Server{LSN: wal.ParseLSN(lsn), InRecovery: isReadOnly && !isDefault}
	server.History, err = askHistory(ctx, connInfo, timeline, own.WAL.SegmentSize)
	if err != nil {
		return Server{}, err
	}
	if !server.InRecovery && timeline == own.Timeline && server.LSN < own.Replayed {
		return server, errors.New("accepts writes on this timeline, but has less WAL than this instance; " +
			"its volumes may have been put back to an earlier state")
	}
	return server, own.requireSameHistory(server.History, server.LSN)
}

func askHistory(ctx context.Context, connInfo string, timeline uint64, size wal.SegmentSize) (wal.History, error) {
	if timeline == 1 {
		return wal.ParseHistory(timeline, nil, size)
	}
	output, err := psql(ctx, connInfo, fmt.Sprint("TIMELINE_HISTORY ", timeline))
	if err != nil {
		return wal.History{}, err
	}
	_, content, _ := strings.Cut(output, "|")
	return wal.ParseHistory(timeline, []byte(content), size)
}

// psql runs commands of the replication protocol. Its errors complete a sentence that begins with the server's name.
func psql(ctx context.Context, connInfo string, commands ...string) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, answerLimit)
	defer cancel()
	arguments := []string{
		"--dbname=" + connInfo + " replication=true",
		"--no-password", "--no-psqlrc", "--quiet", "--no-align", "--tuples-only", "--set=ON_ERROR_STOP=1",
	}
	for _, command := range commands {
		arguments = append(arguments, "--command="+command)
	}
	cmd := exec.CommandContext(ctx, "psql", arguments...)
	cmd.Env = append(os.Environ(), "LC_ALL=C", "PGOPTIONS=-c default_transaction_read_only=off")
	cmd.WaitDelay = time.Second
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	output, err := cmd.Output()
	switch {
	case err == nil:
		return string(output), nil
	case ctx.Err() != nil:
		return "", fmt.Errorf("%w: it has not answered within %s", ErrSilent, answerLimit)
	case stderr.Len() == 0:
		return "", fmt.Errorf("cannot be asked: psql: %w", err)
	}
	return "", classify(stderr.String())
}

// classify reads libpq's complaint. With several hosts, that has a part for each, and the liveliest counts.
func classify(complaint string) error {
	text := fmt.Sprintf("%.400s", strings.TrimPrefix(strings.Join(strings.Fields(complaint), " "), "psql: error: "))
	says := func(phrase string) bool { return strings.Contains(complaint, phrase) }
	isRefusal := strings.Count(complaint, "FATAL") > strings.Count(complaint, "is shutting down")
	switch {
	case isRefusal:
	case says("timeout expired"), says("timed out"), says("could not translate host name"),
		says("No route to host"), says("is unreachable"), says("closed the connection"), says("Connection reset"):
		return fmt.Errorf("%w: %s", ErrSilent, text)
	case says("Connection refused"), says("is shutting down"), says("Operation not permitted"):
		return fmt.Errorf("%w: %s", ErrDown, text)
	}
	return fmt.Errorf("refuses the connection: %s", text)
}
