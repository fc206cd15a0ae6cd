//go:build !linux || !(amd64 || arm64)

package postgres

import "errors"

// denyHugePagesToThread is written only for the platforms that statehook's image is built for.
func denyHugePagesToThread() error { return errors.ErrUnsupported }
