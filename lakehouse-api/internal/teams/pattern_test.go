package teams

import (
	"testing"

	"github.com/stretchr/testify/require"

	"lakehouse/api/internal/usage"
)

func TestPatterns(t *testing.T) {
	table := &past{place: timeline[place]{now: place{"prod", "tmp_1.eu", "Orders(2)"}}}
	for conditions, fits := range map[OwnerConditions]bool{
		{Namespace: "TMP_1"}: true, {Namespace: "tmp_1.eu.*"}: true, {Namespace: "x, tmp_?"}: true, {Namespace: "tmp"}: false, {Namespace: "eu"}: false,
		{Name: "orders(*"}: true, {Name: "tmp_*, a.b"}: false, {Name: "tmp_1.*"}: true, {Name: "prod.tmp_1.eu.orders(2)"}: true,
		{Name: `\*`}: false, {Name: "[a-z]*"}: false, {Catalog: "prod", Name: "x"}: false, {Namespace: ".*"}: false,
		{Writer: "*"}: false, {Property: "owner"}: false,
	} {
		require.Equal(t, fits, newRule(1, conditions, 1, usage.Dawn, usage.Dusk).matches(table, 0), "%+v", conditions)
	}
}
