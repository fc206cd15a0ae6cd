package simulator

import (
	"fmt"
	"slices"
)

// merge applies desired to current as Metacontroller's dynamic apply does: what was applied last
// time and is no longer desired goes, and what others have added stays. It changes maps in place.
func merge(current, last, desired any) any {
	switch desired := desired.(type) {
	case map[string]any:
		object, ok := current.(map[string]any)
		if !ok {
			return desired
		}
		before, _ := last.(map[string]any)
		for key := range before {
			if _, stillDesired := desired[key]; !stillDesired {
				delete(object, key)
			}
		}
		for key, value := range desired {
			object[key] = merge(object[key], before[key], value)
		}
		return object
	case []any:
		list, _ := current.([]any)
		before, _ := last.([]any)
		return mergeLists(list, before, desired)
	}
	return desired
}

// Metacontroller takes the first of these that every item has as the item's identity.
var identityKeys = []string{"containerPort", "port", "mountPath", "name", "uid", "ip", "path"}

// mergeLists keeps the current order and appends new items, whatever order is desired.
func mergeLists(current, last, desired []any) []any {
	all := slices.Concat(current, last, desired)
	keyIndex := slices.IndexFunc(identityKeys, func(key string) bool {
		return !slices.ContainsFunc(all, func(item any) bool {
			object, _ := item.(map[string]any)
			return object[key] == nil
		})
	})
	if keyIndex < 0 || len(current) == 0 {
		return desired
	}
	var order []string
	byIdentity := func(list []any) map[string]any {
		items := map[string]any{}
		for _, item := range list {
			object, _ := item.(map[string]any)
			identity := fmt.Sprint(object[identityKeys[keyIndex]])
			items[identity] = item
			order = append(order, identity)
		}
		return items
	}
	items, wanted := byIdentity(current), byIdentity(desired)
	merge(items, byIdentity(last), wanted)
	merged := []any{}
	for _, identity := range order {
		if item, ok := items[identity]; ok {
			merged = append(merged, item)
			delete(items, identity)
		}
	}
	return merged
}
