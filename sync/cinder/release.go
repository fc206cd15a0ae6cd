package cinder

import (
	"fmt"
	"regexp"
)

var releaseInTag = regexp.MustCompile(`^(\d{4}\.[12])($|[-_.])`)

// wantRelease lets the processes have the target's software, as far as the database is ready for it.
func (p *planner) wantRelease(target target) {
	wanted, installed, upgrade := p.spec.OpenStackRelease, p.next.Schema.Release, p.next.Upgrade
	following, tagged := releaseAfter(installed), releaseInTag.FindStringSubmatch(p.spec.Image.Tag)
	refuse := func(reason, format string, args ...any) {
		p.res.Stall(ConditionDatabase, reason, format+" The processes keep their image meanwhile.", args...)
	}
	switch changed := installed != "" && wanted != installed; {
	case changed && upgrade != nil && wanted != upgrade.Release:
		refuse("UpgradeTargetChanged", "The upgrade to %s is frozen. Set spec.openStackRelease back to %[1]s to go on, or to %s to abort.", upgrade.Release, installed)
	case changed && following == "":
		refuse("VersionParseError", "ConfigMap %s names the installed release as %q. Delete it to have it made again.", rolloutName(p.name), installed)
	case changed && wanted < installed:
		refuse("DowngradeNotSupported", "Release %s is installed, and Cinder cannot go back to %s. Set spec.openStackRelease and spec.image back.", installed, wanted)
	case changed && wanted != following:
		refuse("UpgradePathInvalid", "Release %s is installed, and Cinder upgrades one release at a time. Set spec.openStackRelease and spec.image to %s first.", installed, following)
	case tagged != nil && tagged[1] != wanted && p.spec.Image.Digest == "":
		refuse("ImageReleaseMismatch", "spec.image.tag names release %s, but spec.openStackRelease is %s. Make them agree.", tagged[1], wanted)
	case changed && upgrade == nil:
		p.beginUpgrade()
	case changed:
		p.continueUpgrade(target)
	case upgrade != nil:
		p.abortUpgrade(target)
	default:
		p.syncSchema(target)
	}
}

// releaseAfter is empty for what is no release.
func releaseAfter(release string) string {
	var year, half int
	if _, err := fmt.Sscanf(release, "%4d.%1d", &year, &half); err != nil || half < 1 || half > 2 {
		return ""
	}
	return fmt.Sprintf("%d.%d", year+half-1, 3-half)
}
