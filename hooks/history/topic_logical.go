package history

// logicalStarts have DatabaseRoles, Publications or Subscriptions.
var logicalStarts = []start{}
