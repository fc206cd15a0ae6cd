package history

// upgradeStarts are about major upgrades.
var upgradeStarts = []start{}
