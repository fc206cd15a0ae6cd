package history_test

var upgradeSabotages = map[string]sabotage{}
