package postgres

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestAWorkersErrorIsRememberedWithoutItsRows(t *testing.T) {
	log := &workerLog{running: map[string]Worker{}, last: map[Worker]WorkerError{}}
	output := &processOutput{emit: log.note}
	output.add([]byte(`[7 00000] LOG:  logical replication apply worker for subscription "a "b"" has started
[8 00000] LOG:  logical replication table synchronization worker for subscription "c", table "t" has started
[9 XX000] ERROR:  someone else's
[7 23505] ERROR:  duplicate key value violates unique constraint "t_pkey"
[7 23505] DETAIL:  Key (id)=(private) already exists.
[7 23505] CONTEXT:  processing remote data for replication origin "pg_1", finished at 0/1
[8 42501] ERROR:  permission denied for table t
[8 42501] CONTEXT:  COPY t, line 1: "private"
`))
	output.flush()
	assert.Len(t, log.last, 2)
	assert.Equal(t, `duplicate key value violates unique constraint "t_pkey", while processing remote data for `+
		`replication origin "pg_1", finished at 0/1`, log.last[Worker{Subscription: `a "b"`}].Message)
	assert.Equal(t, "permission denied for table t", log.last[Worker{Subscription: "c", Table: "t"}].Message)
}
