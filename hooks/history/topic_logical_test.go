package history_test

var logicalSabotages = map[string]sabotage{}
