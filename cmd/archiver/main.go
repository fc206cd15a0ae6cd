// Command archiver is the manager's client of object stores. The manager runs it for one piece of work at a time, so
// that the providers' SDKs take no memory in between. Package protocol says how the two talk.
package main

import (
	"context"
	"fmt"
	"log/slog"
	"os"
	"os/signal"
	"slices"
	"syscall"

	// Many PostgreSQL images have no certificate authorities. Mozilla's then take their place.
	_ "golang.org/x/crypto/x509roots/fallback"
)

func main() {
	slog.SetDefault(slog.New(slog.NewJSONHandler(os.Stderr, nil)))
	commands := slices.Concat(objectCommands(), walCommands(), backupCommands())
	chosen := slices.IndexFunc(commands, func(c command) bool { return len(os.Args) == 2 && c.name == os.Args[1] })
	if chosen < 0 {
		fmt.Fprintln(os.Stderr, "The archiver is a part of statehook's manager, and only that can run it.")
		os.Exit(2)
	}
	// PostgreSQL sends these to all that its restore_command has started.
	ctx, stop := signal.NotifyContext(context.Background(), syscall.SIGTERM, syscall.SIGQUIT, os.Interrupt)
	// An unfinished upload is cleared away even if the manager no longer listens.
	signal.Ignore(syscall.SIGPIPE)
	err := commands[chosen].serve(ctx, os.Stdin, os.Stdout)
	stop()
	if err != nil {
		os.Exit(1)
	}
}
