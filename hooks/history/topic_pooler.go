package history

// poolerStarts have a Pooler.
var poolerStarts = []start{}
