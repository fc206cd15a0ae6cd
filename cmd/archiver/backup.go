package main

func backupCommands() []command { return nil }
