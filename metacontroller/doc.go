// Package metacontroller speaks Metacontroller's hook protocol. It knows no parent kind: a kind
// describes itself in a [Controller], and [NewRouter] serves its functions over HTTP.
//
// Metacontroller deletes every child that a response leaves out. A [Response] therefore works the
// other way round: it keeps every observed child as it was last applied, unless the hook replaces it
// with [Response.Want] or gives it up with [Response.Release]. A hook that meets trouble names it in a
// condition and returns, and nothing is lost.
package metacontroller
