package history

import (
	"encoding/base64"
	"slices"

	mc "github.com/statehook/statehook/metacontroller"
)

// readyChecker holds a parent that says it is Ready to what its user asked for.
type readyChecker struct {
	world    world
	ledger   *ledger
	restores restoreChecker
	verdict  *verdict
}

func (c readyChecker) check(parent key) {
	wanted := c.ledger.requests.manifests[parent]
	switch parent.Kind {
	case kindDatabase:
		c.checkDatabase(parent, wanted)
	case kindCluster:
		c.checkCluster(parent, wanted)
		c.restores.checkAtRest(wanted)
		c.checkSiteAtRest(wanted)
		archiveChecker{world: c.world, requests: &c.ledger.requests, verdict: c.verdict}.checkAtRest()
	case kindRole, kindPublication, kindSubscription:
		c.checkRequester(parent, wanted)
	case kindPooler:
		c.checkPooler(parent, wanted)
	case kindSchedule:
		schedules := scheduleChecker{world: c.world, requests: &c.ledger.requests, verdict: c.verdict}
		schedules.checkAtRest(c.world.Peek(parent))
	case kindCinder:
		c.checkCinder(parent, wanted)
	case kindBackend:
		c.checkBackend(parent, wanted)
	}
}

func (c readyChecker) checkDatabase(parent key, wanted *object) {
	onServer := c.ledger.databases[parent.Name]
	if onServer.password != c.secretValue(parent.Name+"-postgres", "password") {
		c.verdict.fail(RuleConverges, "%s is Ready, and its Secret does not open it", parent)
	}
	logins := loginsOf(wanted)
	if len(logins) != len(onServer.logins) {
		c.verdict.fail(RuleConverges, "%s is Ready, and has %d further logins", parent, len(onServer.logins))
	}
	for secret, login := range logins {
		login.Password = c.secretValue(secret, "password")
		if !slices.Contains(onServer.logins, login) {
			c.verdict.fail(RuleConverges, "%s is Ready, and a Secret does not open the login that it is for", parent)
		}
	}
}

func (c readyChecker) checkCluster(parent key, wanted *object) {
	opens := c.secretValue(parent.Name+"-input", "app-password") == c.secretValue(parent.Name+"-app", "password")
	if !opens && !c.mayKeepSourcesPassword(wanted) {
		c.verdict.fail(RuleConverges, "%s is Ready, and its Secret does not open it", parent)
	}
	var images []string
	for _, pod := range c.world.All(mc.Pods.Resource) {
		if isInstancePod(pod) {
			images = append(images, podImage(pod))
		}
	}
	wantedImage := text(wanted, "spec", "imageName")
	if wantedImage == "" {
		// Without a name, all run the one that the status shows.
		wantedImage = text(c.world.Peek(parent), "status", "image")
	}
	wantedImages := slices.Repeat([]string{wantedImage}, int(instancesOf(wanted)))
	if !slices.Equal(images, wantedImages) {
		c.verdict.fail(RuleConverges, "%s is Ready, and runs %v", parent, images)
	}
}

func (c readyChecker) checkCinder(parent key, wanted *object) {
	image := deploymentImage(c.world.find(mc.Deployments.Resource, parent.Name))
	wantedImage := text(wanted, "spec", "image", "repository") + ":" + text(wanted, "spec", "image", "tag")
	if image != wantedImage {
		c.verdict.fail(RuleConverges, "%s is Ready, and runs %q", parent, image)
	}
	for name, state := range c.ledger.backends {
		if state.isOpen && c.world.find(mc.Deployments.Resource, parent.Name+"-volume-"+name) != nil {
			return
		}
	}
	c.verdict.fail(RuleConverges, "%s is Ready, and no backend takes volumes", parent)
}

func (c readyChecker) checkBackend(parent key, wanted *object) {
	state := c.ledger.backends[parent.Name]
	drains := text(wanted, "spec", "drainTo") != ""
	if state.isOpen == drains || (drains && state.volumes > 0) || state.hasLock {
		c.verdict.fail(RuleConverges, "%s is Ready, and is %+v", parent, state)
	}
}

// secretValue is "" if the Secret or its key is missing.
func (c readyChecker) secretValue(secret, name string) string {
	encoded := text(c.world.find(mc.Secrets.Resource, secret), "data", name)
	decoded, _ := base64.StdEncoding.DecodeString(encoded)
	return string(decoded)
}
