// Package finalize holds each kind's finalize hook: what must happen before a deleted parent may go.
// Every hook is idempotent, and while it waits it says for what, and how a person can release it.
package finalize
