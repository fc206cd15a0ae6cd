package names

import "github.com/statehook/statehook/api"

// RequestLabel is on the request of a DatabaseRole, a Publication or a Subscription, and holds the Cluster's name.
const RequestLabel = api.KeyPrefix + "request"

// Answers is the ConfigMap in which a Cluster answers those requests.
func Answers(cluster string) string { return cluster + "-request-answers" }
