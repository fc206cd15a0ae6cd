package names

import "github.com/statehook/statehook/api"

// The labels of the Secrets through which a Pooler and its Cluster talk.
const (
	// PoolerRequestLabel holds the Cluster's name, on a Pooler's request.
	PoolerRequestLabel = api.KeyPrefix + "pooler-of"
	// PoolerAnswerLabel holds the Pooler's name, on the Cluster's answer.
	PoolerAnswerLabel = api.KeyPrefix + "answer-to-pooler"
)

// PoolerAnswerAnnotation holds what a Cluster says beside the files of its answer, as JSON.
const PoolerAnswerAnnotation = api.KeyPrefix + "answer"

// PoolerAnswer is the Secret with a Cluster's answer to one Pooler.
func PoolerAnswer(pooler string) string { return pooler + "-pooler-answer" }
