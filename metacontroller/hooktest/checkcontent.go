package hooktest

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

// checkCanonical looks for spellings that the API server would not store, each of which costs a
// write on every sync.
func checkCanonical(call *exchange) error {
	var faults []error
	for _, child := range call.children {
		walk(child.Object, nil, func(path []string, value any) {
			if fault := uncanonical(path, value); fault != "" {
				faults = append(faults, fmt.Errorf("quiet at rest: %s has %s at %s", nameOf(child), fault, strings.Join(path, ".")))
			}
		})
	}
	return errors.Join(faults...)
}

func walk(value any, path []string, visit func([]string, any)) {
	if len(path) > 0 {
		visit(path, value)
	}
	switch value := value.(type) {
	case map[string]any:
		for key, member := range value {
			walk(member, append(slices.Clip(path), key), visit)
		}
	case []any:
		for _, item := range value {
			walk(item, append(slices.Clip(path), "[]"), visit)
		}
	}
}

func uncanonical(path []string, value any) string {
	key, joined := path[len(path)-1], strings.Join(path, ".")
	list, isList := value.([]any)
	members, isObject := value.(map[string]any)
	switch {
	case value == nil:
		return "a null"
	case joined == "status" || joined == "stringData" || key == "creationTimestamp" || joined == "metadata.resourceVersion":
		return "a field that is not the hook's to set"
	case isList && len(list) == 0 && key != "ownerReferences", isObject && len(members) == 0 && joined == "data":
		return "an empty collection"
	case key == "targetPort" && value == 0.0, key == "hostNetwork" && value == false, strings.HasSuffix(joined, "env.[].value") && value == "":
		return "a zero value"
	case len(path) > 2 && path[len(path)-3] == "resources" && !isObject && !isList:
		text, _ := value.(string)
		if quantity, err := resource.ParseQuantity(text); err != nil || quantity.String() != text {
			return "a quantity that is not canonical"
		}
	}
	return ""
}

// checkSecrecy looks for passwords and keys in the status and in children other than Secrets.
func checkSecrecy(call *exchange) error {
	public := map[string][]byte{}
	public["status"], _ = json.Marshal(call.reply.Status)
	for _, child := range call.children {
		if child.GetKind() != "Secret" {
			public[nameOf(child)], _ = json.Marshal(child.Object)
		}
	}
	var faults []error
	for _, secret := range slices.Concat(call.observed, call.related, call.children) {
		for _, value := range secretValues(secret) {
			quoted, _ := json.Marshal(value)
			for place, content := range public {
				if bytes.Contains(content, quoted[1:len(quoted)-1]) {
					faults = append(faults, fmt.Errorf("secrecy: a value of %s appears in %s", nameOf(secret), place))
				}
			}
		}
	}
	return errors.Join(faults...)
}

// A shorter value could appear anywhere by chance.
const minSecretLength = 8

func secretValues(secret *object) []string {
	if secret.GetKind() != "Secret" {
		return nil
	}
	var values []string
	data, _, _ := unstructured.NestedStringMap(secret.Object, "data")
	for key, encoded := range data {
		decoded, _ := base64.StdEncoding.DecodeString(encoded)
		text := strings.TrimSpace(string(decoded))
		if address, err := url.Parse(text); err == nil && address.User != nil {
			password, _ := address.User.Password()
			values = append(values, password)
		} else if lower := strings.ToLower(key); strings.Contains(lower, "password") || strings.HasSuffix(lower, "key") {
			values = append(values, text, encoded)
		}
	}
	return slices.DeleteFunc(values, func(value string) bool { return len(value) < minSecretLength })
}
