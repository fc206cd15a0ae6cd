// Package job has what the Jobs in the folders below it share. It touches nothing itself.
package job

import (
	"fmt"

	"github.com/statehook/statehook/internal/contract"
)

// Hopeless is [fmt.Errorf] for an error that would come again at every attempt. The Job then fails without a retry.
func Hopeless(format string, args ...any) error {
	return contract.HopelessError{Err: fmt.Errorf(format, args...)}
}
