package plan

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/statehook/statehook/internal/contract"
	"github.com/statehook/statehook/internal/service/pki"
)

// Credentials are the Secrets. One that is nil or absent here stays as it is.
type Credentials struct {
	// Logins are those of the application and of the superuser.
	Logins []Login
	Admin  *Admin
	// Authority is the generated one.
	Authority    *pki.Pair
	Certificates []Certificate
	// Input holds the managers' secret files, by name.
	Input map[string][]byte
	// Poolers holds the answer to each, by its name.
	Poolers map[string]PoolerAnswer
	// KeptMetadata holds, by a Secret's name, the metadata that it keeps in place of the spec's.
	KeptMetadata map[string]metav1.ObjectMeta
}

// Login is a generated Secret with which a client connects.
type Login struct {
	Secret   string
	Role     string
	Database string
	Password string
}

// Admin is the login of [contract.AdminRole].
type Admin struct {
	Password string
	// CACert has the authorities of the servers. It is nil until they have a certificate.
	CACert []byte
	// SkipsHostName is set if their certificate may lack the name that Databases would check.
	SkipsHostName bool
}

// Certificate is a Secret with a certificate and its key.
type Certificate struct {
	Secret string
	Pair   pki.Pair
}

// PoolerAnswer is the Secret with what a Pooler's Pods need of the Cluster.
type PoolerAnswer struct {
	Files contract.Input
	// Facts are encoded. They are no file, because each change of one is an Event.
	Facts string
}
