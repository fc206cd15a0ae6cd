package database_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/statehook/statehook/api"
	"github.com/statehook/statehook/api/v1alpha1"
	"github.com/statehook/statehook/metacontroller/hooktest"
	"github.com/statehook/statehook/sync/database"
)

func TestOnlyTheNamedDatabaseMayAdopt(t *testing.T) {
	for lines, want := range map[string]bool{
		"demo/orders orders": true, "\ufeff# old ones\r\nshop/a b\r\ndemo/orders\torders\r\n": true,
		"demo/orders other": false, "shop/orders orders": false, "": false,
	} {
		h, admin := example(t)
		setServerKey("adopt", lines)(h)
		h.MustSettle()
		assert.Equal(t, want, admin.ensured[0].Adopt, lines)
	}
}

func TestWhatTheServerDoesNotOfferIsNamedBeforeAnySQL(t *testing.T) {
	for cause, tc := range map[string]struct {
		adopt string
		spec  v1alpha1.DatabaseSpec
	}{
		"line 2 is none":                       {adopt: "\norders"},
		"to a second Database":                 {adopt: "a/b orders\nc/d orders"},
		"spec.collation is for mysql servers":  {spec: v1alpha1.DatabaseSpec{Collation: "utf8mb4_bin"}},
		"does not offer the extension dblink.": {spec: v1alpha1.DatabaseSpec{Extensions: []string{"citext", "dblink"}}},
	} {
		h, admin := example(t)
		setServerKey("adopt", tc.adopt)(h)
		setServerKey("allowedExtensions", "hstore, citext\n")(h)
		tc.spec.Name = "orders"
		hooktest.Edit(h, database.Databases, "demo", "orders", func(d *v1alpha1.Database) { d.Spec = tc.spec })
		h.MustSettle()
		assert.Contains(t, h.Condition(orders, api.ConditionStalled).Message, cause)
		assert.Empty(t, admin.ensured)
	}
}
