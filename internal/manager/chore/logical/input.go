package logical

import (
	"encoding/json"

	"github.com/statehook/statehook/internal/contract"
	"github.com/statehook/statehook/internal/manager/postgres"
)

// ReadInput returns nothing for a file that is absent or damaged. The hooks then say that they wait for this Pod.
func ReadInput(input *postgres.Input) contract.LogicalInput {
	var read contract.LogicalInput
	if json.Unmarshal(input.Files[contract.LogicalFile], &read) != nil {
		return contract.LogicalInput{}
	}
	return read
}

// Key names a publication or a subscription within the server.
type Key struct {
	IsPublication  bool
	Database, Name string
}

// KeyOf names the object that a request is about.
func KeyOf(request contract.LogicalRequest) Key {
	object := request.Object()
	return Key{IsPublication: request.Publication != nil, Database: object.DBName, Name: object.Name}
}
