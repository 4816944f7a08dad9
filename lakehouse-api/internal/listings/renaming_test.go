package listings_test

import (
	"errors"
	"testing"

	"github.com/stretchr/testify/require"

	"lakehouse/api/internal/listings"
	"lakehouse/common/catalog"
)

func TestARenamedViewKeepsItsVersionsWhenAnotherTakesItsName(t *testing.T) {
	f := newFixture(t)
	old := f.create("one")
	old.Keep = 1
	f.sweep(listed("sales.a", old))
	f.replace(old, "two")
	fresh := f.create("fresh")
	f.sweep(listed("sales.a", fresh), listed("sales.b", old))
	require.Equal(t, []string{"a active 1", "b active 2"}, f.states())

	f.sweep(listed("sales.a", old), listed("sales.b", fresh))
	require.Equal(t, []string{"a active 2", "b active 1"}, f.states(), "swapped")
}

func TestASecondNameDoesNotTakeAViewFromItsFirst(t *testing.T) {
	f := newFixture(t)
	view := f.create("one")
	f.sweep(listed("sales.z", view))
	id := f.only().ID
	f.replace(view, "two")
	f.sweep(listed("sales.a", view), listed("sales.z", view))
	f.sweep(listed("sales.a", view), listed("sales.b", view), catalog.View{Name: listed("sales.z", view).Name, Err: errors.New("HTTP 500")})
	require.Equal(t, []string{"a active 2", "b active 2", "z active 2"}, f.states())
	require.Equal(t, id, items[listings.View](f, "/views")[2].ID)
}

func TestTheViewsOfARemovedCatalogHaveNoProblem(t *testing.T) {
	f := newFixture(t)
	f.sweep(listed("sales.a", f.create("one")))
	f.record(true, catalog.Listing{ViewsErr: errors.New("HTTP 403")})
	require.NoError(t, f.store.Untrack(t.Context(), "prod"))
	require.Empty(t, items[listings.View](f, "/views?state=untracked")[0].Problem)
}
