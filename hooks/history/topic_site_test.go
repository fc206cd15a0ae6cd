package history_test

var siteSabotages = map[string]sabotage{}
