// Package database is the sync hook of the Database kind: a database and its logins on a SQL server, and a Secret for
// each login. Beside the response, it touches that server, and only through a [sqladmin.Admin].
package database

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/statehook/statehook/api/v1alpha1"
	"github.com/statehook/statehook/internal/service/sqladmin"
	mc "github.com/statehook/statehook/metacontroller"
	"github.com/statehook/statehook/sync/cluster"
)

// Databases is the parent kind.
var Databases = mc.NewType[v1alpha1.Database](mc.Resource{
	APIVersion: v1alpha1.APIVersion,
	Kind:       "Database",
	Plural:     "databases",
})

// Children are the kinds that a Database owns. All but Secrets exist only while it takes over an earlier one's Secrets.
var Children = []mc.Resource{
	mc.Secrets.Resource,
	mc.ServiceAccounts.Transient(),
	mc.Roles.Transient(),
	mc.RoleBindings.Transient(),
	mc.Jobs.Transient(),
}

// Related are the other kinds that a Database reads.
var Related = []mc.Resource{cluster.Sources.Resource, mc.Services.Resource}

// Request is a hook call for a Database.
type Request = mc.Request[*v1alpha1.Database]

// recheckDelay is how often a working login is tried again. No watch event tells of a server that has
// stopped, or of a password that was changed there.
const recheckDelay = time.Minute

// Syncer answers the sync and customize hooks.
type Syncer struct {
	// Namespace is the service's own, which holds the server Secrets.
	Namespace string
	Admin     sqladmin.Admin
	// OperatorImage holds the manager binary. Without it, the user has to hand retained Secrets over.
	OperatorImage string
	// FaultNamespacePrefix starts the namespaces in which faults may be injected. Empty means none.
	FaultNamespacePrefix string
	// AssignedUsers runs the adoption Job as the user that OpenShift assigns to its namespace.
	AssignedUsers bool
}

// Customize asks for what leads to the server, and for whatever has taken the names of the Database's Secrets.
func (s Syncer) Customize(parent *v1alpha1.Database) []mc.Rule {
	own := mc.Secrets.Named(parent.Namespace, secretNames(parent)...)
	if parent.Spec.ClusterRef != nil {
		return append(clusterRules(parent), own)
	}
	return []mc.Rule{mc.Secrets.Named(s.Namespace, parent.Spec.ServerRef.Name), own}
}

// Sync issues the Secrets, and once those are observed, makes the server agree with them.
func (s Syncer) Sync(ctx context.Context, req *Request, res *mc.Response) {
	endAdoption(req, res)
	retainSecrets(req, res)

	tenant, trouble := s.Locate(req)
	if trouble != nil {
		trouble.Report(res, ConditionServerConfigured)
		return
	}
	tenant.Adopt, trouble = s.mayAdopt(req)
	if trouble != nil {
		trouble.Report(res, ConditionServerConfigured)
		return
	}
	res.Pass(ConditionServerConfigured, ReasonServerFound, "The server is at %s.", tenant.Server.Address())

	engine := tenant.Server.Engine
	if trouble := s.CheckEngine(req, engine); trouble != nil {
		res.SetStatus(&v1alpha1.DatabaseStatus{SecretName: provisionedElsewhere(req, engine)})
		trouble.Report(res, ConditionProvisioned)
		return
	}
	if err := CheckName(req, tenant); err != nil {
		res.Stall(mc.ConditionSpecValid, mc.ReasonInvalidSpec,
			"spec.name %q %v. Delete this Database, and create it with another spec.name.", tenant.Name, err)
		return
	}
	name := secretName(req.Parent, engine)
	res.SetStatus(&v1alpha1.DatabaseStatus{SecretName: name})

	trouble = cmp.Or(checkOptionsFit(&req.Parent.Spec, engine), checkLoginNames(req, tenant.Server))
	if trouble != nil {
		trouble.Report(res, mc.ConditionSpecValid)
		return
	}
	if trouble := s.checkExtensions(req); trouble != nil {
		trouble.Report(res, ConditionOptionsApplied)
		return
	}
	tenant.Options = optionsOf(req)
	tenant.Provisioned = isProvisioned(req.Parent, mc.Secrets.Child(req.Observed, name))

	logins := observeLogins(req, engine)
	if slices.ContainsFunc(logins, func(one login) bool { return !one.isStored }) {
		issueSecrets(req, res, tenant, logins)
		return
	}
	s.provision(ctx, req, res, tenant, logins)
}

// issueSecrets asks for each missing Secret, with a new password. The server gets that only once it has come back in
// a request.
func issueSecrets(req *Request, res *mc.Response, tenant sqladmin.Tenant, logins []login) {
	if tenant.Provisioned {
		// The Secrets keep their address, because no login has proved the server's present one yet.
		stored := mc.Secrets.Child(req.Observed, logins[0].secret).Data
		tenant.Server.Host = cmp.Or(string(stored[hostKey]), tenant.Server.Host)
		tenant.Server.Port = cmp.Or(string(stored[portKey]), tenant.Server.Port)
	}
	for _, missing := range logins {
		if missing.isStored {
			continue
		}
		if missing.needsPassword(req.Parent) {
			missing.password = sqladmin.NewPassword(req.Rand)
		}
		res.Want(buildSecret(req, tenant, missing))
		res.Wait(ConditionProvisioned, ReasonWaitingForSecret,
			"Waiting for the Secret %s, whose password is used once it is stored.", missing.secret)
	}
}

// provision makes the database and its logins on the server, and then updates their Secrets.
func (s Syncer) provision(ctx context.Context, req *Request, res *mc.Response, tenant sqladmin.Tenant, logins []login) {
	for _, one := range logins {
		if err := sqladmin.CheckPassword(one.password); err != nil && one.needsPassword(req.Parent) {
			res.Stall(ConditionProvisioned, ReasonInvalidPassword,
				"The key password of the Secret %s %v. Correct it, or remove the key to get a new one.",
				one.secret, err)
			return
		}
	}
	if trouble := CheckAwake(req); trouble != nil {
		trouble.Report(res, ConditionProvisioned)
		return
	}
	own, further := logins[0], logins[1:]
	tenant.Password = own.password
	for _, one := range further {
		wanted := sqladmin.Login{Name: one.user, Password: one.password, Access: one.access}
		tenant.Logins = append(tenant.Logins, wanted)
	}

	err := s.Admin.Ensure(ctx, tenant)
	switch reason := sqladmin.ReasonOf(err); {
	case err == nil:
		releaseFormerLogins(req, res, logins)
	case reason == sqladmin.OptionsNotApplied:
		// The logins work all the same.
		releaseFormerLogins(req, res, logins)
		ExplainFor(req.Parent, err).Report(res, ConditionOptionsApplied)
	case reason == sqladmin.LoginsNotApplied:
		ExplainFor(req.Parent, err).Report(res, ConditionLoginsReady)
	default:
		// The Secrets stay as they are: they may still work, where the server's url does not.
		ExplainFor(req.Parent, err).Report(res, ConditionProvisioned)
		return
	}

	tenant.Provisioned = true
	for _, one := range logins {
		res.Want(buildSecret(req, tenant, one))
	}
	if tenant.OwnerRole != "" {
		res.Pass(ConditionProvisioned, ReasonOwnerCanWrite,
			"The role %q owns the database %q.", tenant.OwnerRole, tenant.Name)
	} else {
		res.Pass(ConditionProvisioned, ReasonLoginWorks,
			"The Secret %s opens the database %q.", own.secret, tenant.Name)
	}
	res.ResyncAfter(recheckDelay)
}
