package cinder

import (
	"cmp"
	"crypto/hmac"
	"crypto/sha256"
	"fmt"

	corev1 "k8s.io/api/core/v1"

	"github.com/statehook/statehook/internal/oslo"
	mc "github.com/statehook/statehook/metacontroller"
)

const (
	connectionKey = "connection"
	transportKey  = "transport_url"

	// hashKeyKey holds the random key under which a derived Secret's URL is hashed.
	hashKeyKey    = "hash_key"
	hashKeyLength = 32
)

// logins are what a Pod that starts now reads from the derived Secrets.
type logins struct {
	connection string
	transport  oslo.Transport
	// The hashes are keyed, so that whoever reads one cannot test guesses at the password.
	connectionHash, transportHash string
}

// wantSecrets derives the two URLs from the user's Secrets. While one of those is missing or faulty,
// the URL derived before stays in use.
func wantSecrets(req *Request, res *mc.Response) (logins, bool) {
	name := req.Parent.Name
	// Both sources go first: trouble with one matters more than a wait for the other's Secret.
	wantedConnection, wantedTransport := connectionURL(req, res), transportURL(req, res)
	connection, connectionHash := wantDerivedSecret(req, res, connectionSecretName(name), connectionKey, wantedConnection)
	rawTransport, transportHash := wantDerivedSecret(req, res, transportSecretName(name), transportKey, wantedTransport)
	transport, err := oslo.ParseTransport(rawTransport)
	res.Pass(ConditionSecrets, "SecretsAvailable", "The logins for the database and the broker are in place.")
	return logins{connection, transport, connectionHash, transportHash}, connection != "" && err == nil
}

// wantDerivedSecret asks for a Secret with the value, or with the one it has if that is empty. It returns
// the value in use and its hash, or nothing until the hash's key is stored. A new value counts once it
// is observed: Pods that rolled earlier could still read the old one.
func wantDerivedSecret(req *Request, res *mc.Response, name, key, value string) (inUse, hash string) {
	var hashKey string
	if observed := mc.Secrets.Child(req.Observed, name); observed != nil {
		inUse, hashKey = string(observed.Data[key]), string(observed.Data[hashKeyKey])
	}
	if value = cmp.Or(value, inUse); value == "" {
		return "", ""
	}
	data := map[string]string{key: value, hashKeyKey: hashKey}
	if hashKey == "" {
		data[hashKeyKey] = req.NewPassword(hashKeyLength)
	}
	res.Want(&corev1.Secret{ObjectMeta: childMeta(name, req.Parent.Name, configComponent), StringData: data})
	if value != inUse || hashKey == "" {
		res.Wait(ConditionSecrets, "UpdatingSecrets", "Waiting for Secret %s to take the new login.", name)
	}
	if hashKey == "" {
		return "", ""
	}
	mac := hmac.New(sha256.New, []byte(hashKey))
	mac.Write([]byte(inUse))
	return inUse, fmt.Sprintf("%.8x", mac.Sum(nil))
}

func connectionURL(req *Request, res *mc.Response) string {
	database := req.Parent.Spec.Database
	login, err := secretValues(req, database.SecretRef.Name, "username", "password")
	if err != nil {
		res.Hold(ConditionSecrets, "WaitingForDBCredentials", "spec.database.secretRef: %v.", err)
		return ""
	}
	return oslo.DatabaseURL(login[0], login[1], database.Host, database.Port, database.Database)
}

func transportURL(req *Request, res *mc.Response) string {
	ref := req.Parent.Spec.Messaging.SecretRef
	values, err := secretValues(req, ref.Name, ref.Key)
	if err != nil {
		res.Hold(ConditionSecrets, "WaitingForMessagingCredentials", "spec.messaging.secretRef: %v.", err)
		return ""
	}
	transport, err := oslo.ParseTransport(values[0])
	if err != nil {
		res.Stall(ConditionSecrets, "InvalidTransportURL", "Correct the key %s of Secret %s: %v.", ref.Key, ref.Name, err)
	}
	return transport.URL
}

func secretValues(req *Request, name string, keys ...string) ([]string, error) {
	secret := mc.Secrets.Related(req.Observed, req.Parent.Namespace, name)
	if secret == nil {
		return nil, fmt.Errorf("create the Secret %s, which does not exist", name)
	}
	values := make([]string, len(keys))
	for i, key := range keys {
		if values[i] = string(secret.Data[key]); values[i] == "" {
			return nil, fmt.Errorf("give the Secret %s a value for the key %s", name, key)
		}
	}
	return values, nil
}
