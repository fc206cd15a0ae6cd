package history

// siteStarts have a replica cluster.
var siteStarts = []start{}
