// Package site finds out what a replica cluster's source has, and whether a promotion would lose any of it.
//
// It reads from the source and from the Cluster's other instances through psql, which knows every connection parameter
// that a user may give. It lists the source's archive, and reads pg_wal. It changes nothing but the history files that
// [RemoveForeignHistories] names. Package instance acts on what it finds.
//
//	watch.go       asks in the background, so that a source which hangs holds nothing up
//	server.go      what a running server has
//	archive.go     what an archive has
//	position.go    whether two histories have diverged
//	checkpoint.go  whether the WAL ends with a clean shutdown
//	witness.go     whether the source has stayed down since then
//	proof.go       the verdict on a promotion
package site
