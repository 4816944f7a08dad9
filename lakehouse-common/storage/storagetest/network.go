package storagetest

import (
	"errors"
	"fmt"
	"io"
	"math"
	"strings"
	"testing"

	"lakehouse/common/fault"
	"lakehouse/common/storage"
)

func (f Fixture) needNetwork(t *testing.T) {
	t.Helper()
	if f.Network == nil {
		t.Skip("this store has no server")
	}
}

// expectOutage also refuses io.ErrUnexpectedEOF, which a decoder would report as a damaged file.
func expectOutage(t *testing.T, call string, err error) {
	t.Helper()
	if !fault.IsOutage(err) || errors.Is(err, storage.ErrNotFound) || errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, io.EOF) {
		t.Errorf("%s = %v; want an error that is classified as an outage, and as nothing else", call, err)
	}
}

// The context has no deadline, so only the store's own timeout can end these calls.
func testHang(t *testing.T, f Fixture) {
	f.needNetwork(t)
	f.Put("t/file", "four")
	f.expectFile(t, f.Root+"/t/file", "four")
	f.Network.Hang()
	for call, err := range Errors(t.Context(), f.Store, f.Root+"/t/file") {
		expectOutage(t, call, err)
	}
	f.Network.Heal()
	f.expectFile(t, f.Root+"/t/file", "four")
}

func testFileCutShort(t *testing.T, f Fixture) {
	content, path := strings.Repeat("iceberg\x00", 50_000), f.Root+"/file"
	f.cutAtManyPoints(t, func() { f.Put("file", content) }, func() (bool, error) {
		got, err := storage.ReadAll(t.Context(), f.Store, path)
		return string(got) == content, err
	})
}

func testListingCutShort(t *testing.T, f Fixture) {
	const files = 20
	f.cutAtManyPoints(t, func() {
		for i := range files {
			f.Put(fmt.Sprint("t/", i), "x")
		}
	}, func() (bool, error) {
		objects, err := f.Store.List(t.Context(), f.Root+"/t")
		return len(objects) == files, err
	})
}

func (f Fixture) cutAtManyPoints(t *testing.T, prepare func(), read func() (whole bool, err error)) {
	t.Helper()
	f.needNetwork(t)
	prepare()
	expectWhole := func() {
		if whole, err := read(); !whole || err != nil {
			t.Fatalf("with the network whole, the reply is not: %v", err)
		}
	}
	expectWhole()
	before := f.Network.Replied()
	expectWhole()
	const cuts = 4
	size, failures := f.Network.Replied()-before, 0
	for cut := range int64(cuts) {
		f.Network.DieAfter(size * cut / cuts)
		if whole, err := read(); err != nil {
			failures++
			expectOutage(t, "a cut reply", err)
		} else if !whole {
			t.Errorf("cut after %d of %d bytes, a part came with no error", size*cut/cuts, size)
		}
		f.Network.Heal()
		expectWhole()
	}
	if failures == 0 {
		t.Error("no cut made a difference, so the requests do not go through Network")
	}
}

func testReconnect(t *testing.T, f Fixture) {
	f.needNetwork(t)
	f.Put("t/file", "four")
	for range 2 {
		f.expectFile(t, f.Root+"/t/file", "four")
		f.Network.Disconnect()
		f.expectChildren(t, f.Root+"/t", map[string]int64{"t/file": 4})
		f.Network.Disconnect()
	}
}

func testThrottling(t *testing.T, f Fixture) {
	if f.Throttle == nil {
		t.Skip("this store's server does not throttle")
	}
	f.Put("t/file", "four")
	f.Throttle(2)
	f.expectFile(t, f.Root+"/t/file", "four")
	f.Throttle(2)
	f.expectChildren(t, f.Root+"/t", map[string]int64{"t/file": 4})
	f.Throttle(math.MaxInt32)
	for call, err := range Errors(t.Context(), f.Store, f.Root+"/t/file") {
		if expectOutage(t, call, err); fault.KindOf(err) != fault.Busy {
			t.Errorf("%s = %v; want the kind Busy", call, err)
		}
	}
	f.Throttle(0)
	f.expectFile(t, f.Root+"/t/file", "four")
}
