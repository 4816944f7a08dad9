package listings_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"lakehouse/common/tablegen"
)

func TestAViewsCredentialsAreMaskedAsATablesAre(t *testing.T) {
	f := newFixture(t)
	view := tablegen.NewView(t.TempDir(), map[string]string{"comment": "Orders", "s3.secret-access-key": "hunter2"})
	f.replace(view, "one")
	f.sweep(listed("sales.a", view))
	require.Equal(t, map[string]string{"comment": "Orders", "s3.secret-access-key": "********"}, f.only().Properties)
}
