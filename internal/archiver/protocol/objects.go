package protocol

// The commands for small objects, whose keys are relative to the server's folder.
const (
	// Ping passes if the store answers and takes the credentials. Its bucket need not exist.
	Ping Command[Nothing, Nothing] = "ping"
	// ListObjects returns the keys that have a prefix, in order.
	ListObjects Command[string, []string] = "object-list"
	// ReadObject returns the content under a key.
	ReadObject Command[string, []byte] = "object-read"
	// CreateObject fails with [ErrExists] in place of overwriting.
	CreateObject Command[Object, Nothing] = "object-create"
	// DeleteObjects takes an absent key for deleted.
	DeleteObjects Command[[]string, Nothing] = "object-delete"
)

// Object is small enough to pass through memory.
type Object struct {
	Key     string `json:"key"`
	Content []byte `json:"content"`
}
