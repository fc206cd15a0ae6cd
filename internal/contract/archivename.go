package contract

import (
	"fmt"
	"regexp"
	"strconv"
)

// After a major upgrade the database has another system identifier, and starts again at timeline 1. So it gets another
// folder in the store: pg goes on as pg.v17, and that as pg.v18. No Cluster's name has a dot. If pg.v17 is taken, as
// by an upgrade that was undone, the next is pg.v17.2.

var upgradedArchive = regexp.MustCompile(`^(.+)\.v([1-9][0-9])(?:\.[1-9][0-9]?)?$`)

// ArchiveBase is a serverName without what an upgrade has added.
func ArchiveBase(serverName string) string {
	if match := upgradedArchive.FindStringSubmatch(serverName); match != nil {
		return match[1]
	}
	return serverName
}

// ArchiveMajor is the major version that an upgrade has added to a serverName, or 0.
func ArchiveMajor(serverName string) int {
	match := upgradedArchive.FindStringSubmatch(serverName)
	if match == nil {
		return 0
	}
	major, _ := strconv.Atoi(match[2])
	return major
}

// UpgradedArchive is a serverName under which an archive may go on after an upgrade. The choices count from 1.
func UpgradedArchive(serverName string, major, choice int) string {
	name := fmt.Sprintf("%s.v%d", ArchiveBase(serverName), major)
	if choice > 1 {
		name += "." + strconv.Itoa(choice)
	}
	return name
}
