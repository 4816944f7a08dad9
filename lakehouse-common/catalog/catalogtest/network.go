package catalogtest

import (
	"fmt"
	"testing"

	"lakehouse/common/catalog"
	"lakehouse/common/fault"
)

func (f Fixture) needNetwork(t *testing.T) {
	t.Helper()
	if f.Network == nil {
		t.Skip("this catalog has no server")
	}
}

func expectOutage(t *testing.T, call string, err error) {
	t.Helper()
	ExpectFailure(t, err, "")
	if !fault.IsOutage(err) {
		t.Errorf("%s = %v; want an error that is classified as an outage", call, err)
	}
}

// The context has no deadline, so only the driver's own timeout can end these calls.
func testHang(t *testing.T, f Fixture) {
	f.needNetwork(t)
	name := Name("sales.orders")
	f.Commit(name)
	opened := f.open(t)
	ExpectTables(t, opened, name.String())
	f.Network.Hang()
	_, err := opened.List(t.Context())
	expectOutage(t, "List", err)
	_, err = opened.Current(t.Context(), name, catalog.Pointer{})
	expectOutage(t, "Current", err)
	f.Network.Heal()
	ExpectTables(t, opened, name.String())
}

func testDeathInMidListing(t *testing.T, f Fixture) {
	f.needNetwork(t)
	var names []string
	for i := range 9 {
		names = append(names, fmt.Sprintf("db%d.t%d", i%3, i))
		f.Commit(Name(names[i]))
	}
	opened := f.open(t)
	ExpectTables(t, opened, names...)
	before := f.Network.Replied()
	ExpectTables(t, opened, names...)
	whole, failures := f.Network.Replied()-before, 0
	const cuts = 8
	for cut := range int64(cuts) {
		f.Network.DieAfter(whole * cut / cuts)
		listing, err := opened.List(t.Context())
		if err != nil {
			failures++
			expectOutage(t, "List", err)
		} else if len(listing.Tables) != len(names) {
			t.Errorf("cut after %d of %d bytes, List gave %d of %d tables and no error", whole*cut/cuts, whole, len(listing.Tables), len(names))
		}
		f.Network.Heal()
		ExpectTables(t, opened, names...)
	}
	if failures == 0 {
		t.Error("no cut made the listing fail, so the requests do not go through Network")
	}
}

func testReconnect(t *testing.T, f Fixture) {
	f.needNetwork(t)
	name := Name("sales.orders")
	location := f.Commit(name)
	opened := f.open(t)
	ExpectTables(t, opened, name.String())
	f.Network.Disconnect()
	expectPointer(t, opened, name, catalog.Pointer{}, location)
	f.Network.Disconnect()
	ExpectTables(t, opened, name.String())
}
