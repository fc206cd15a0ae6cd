package history_test

var poolerSabotages = map[string]sabotage{}
