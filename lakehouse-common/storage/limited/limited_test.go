package limited_test

import (
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/iotest"
	"testing/synctest"
	"time"

	"lakehouse/common/fault"
	"lakehouse/common/storage"
	"lakehouse/common/storage/limited"
	"lakehouse/common/storage/local"
	"lakehouse/common/storage/storagetest"
)

var errCut = errors.New("cut")

// counting serves each path as its own content, and notes how many requests are under way at once.
type counting struct {
	storage.Store
	t             *testing.T
	limit         int64
	underWay      atomic.Int64
	statsMayEnd   chan struct{}
	timesItClosed int
}

func (c *counting) begin() {
	if now := c.underWay.Add(1); now > c.limit {
		c.t.Errorf("%d requests at once; the limit is %d", now, c.limit)
	}
}

type body struct {
	io.Reader
	store *counting
}

func (b body) Close() error { b.store.underWay.Add(-1); return nil }

func (c *counting) Open(_ context.Context, path string) (io.ReadCloser, error) {
	switch path {
	case "missing":
		return nil, storage.ErrNotFound
	case "panic":
		panic(path)
	}
	c.begin()
	if path == "cut" {
		return body{io.MultiReader(strings.NewReader(path), iotest.ErrReader(errCut)), c}, nil
	}
	return body{strings.NewReader(path), c}, nil
}

func (c *counting) Stat(context.Context, string) (storage.Object, error) {
	c.begin()
	defer c.underWay.Add(-1)
	<-c.statsMayEnd
	return storage.Object{}, nil
}

func (c *counting) Close() error { c.timesItClosed++; return nil }

func wrap(t *testing.T, inner storage.Store, limit string) storage.Store {
	t.Helper()
	store, err := limited.New(inner, map[string]string{"max-concurrent-requests": limit})
	if err != nil {
		t.Fatal(err)
	}
	return store
}

func TestConformance(t *testing.T) {
	storagetest.Run(t, func(t *testing.T) storagetest.Fixture {
		root := t.TempDir()
		return storagetest.Fixture{Store: wrap(t, local.New(), "1"), Root: root, Put: func(name, content string) {
			path := filepath.Join(root, name)
			if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o750), os.WriteFile(path, []byte(content), 0o600)); err != nil {
				t.Error(err)
			}
		}}
	})
}

func TestCallersThatHoldOneFileAndOpenAnotherAllFinishWithinTheLimit(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		inner := &counting{t: t, limit: 2}
		store := wrap(t, inner, "2")
		var group sync.WaitGroup
		for range 10 {
			group.Go(func() {
				held, _ := store.Open(t.Context(), "outer")
				defer held.Close()
				start := make([]byte, 2)
				_, _ = io.ReadFull(held, start)
				nested, err := storage.ReadAll(t.Context(), store, "inner")
				rest, restErr := io.ReadAll(held)
				if got := string(start) + string(nested) + string(rest); got != "ouinnerter" || err != nil || restErr != nil {
					t.Errorf("got %q, %v, %v", got, err, restErr)
				}
			})
		}
		group.Wait()
		if left := inner.underWay.Load(); left != 0 {
			t.Errorf("%d bodies were left open", left)
		}
	})
}

func TestAFailureMetInReadingAheadReachesTheReader(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		store := wrap(t, &counting{t: t, limit: 1}, "1")
		held, _ := store.Open(t.Context(), "cut")
		defer held.Close()
		if _, err := storage.ReadAll(t.Context(), store, "other"); err != nil {
			t.Fatal(err)
		}
		if got, err := io.ReadAll(held); string(got) != "cut" || !errors.Is(err, errCut) {
			t.Errorf("got %q, %v", got, err)
		}
	})
}

func TestSlotsComeBackHoweverARequestEnds(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		inner := &counting{t: t, limit: 1, statsMayEnd: make(chan struct{})}
		store := wrap(t, inner, "1")
		_, _ = store.Open(t.Context(), "missing")
		func() {
			defer func() { _ = recover() }()
			_, _ = store.Open(t.Context(), "panic")
		}()
		twice, _ := store.Open(t.Context(), "file")
		_, _ = twice.Close(), twice.Close()

		go func() { _, _ = store.Stat(t.Context(), "slow") }()
		synctest.Wait()
		ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
		defer cancel()
		if _, err := store.Stat(ctx, "waiting"); !errors.Is(err, context.DeadlineExceeded) || inner.underWay.Load() != 1 {
			t.Errorf("got %v with %d under way; want to wait behind the one slow request", err, inner.underWay.Load())
		}
		close(inner.statsMayEnd)
		if err := storage.Close(store); err != nil || inner.timesItClosed != 1 {
			t.Errorf("Close = %v, and reached the store %d times", err, inner.timesItClosed)
		}
	})
}

func TestBadLimit(t *testing.T) {
	for _, limit := range []string{"0", "-1", "many"} {
		if _, err := limited.New(local.New(), map[string]string{"max-concurrent-requests": limit}); fault.KindOf(err) != fault.Misconfigured {
			t.Errorf("%s: got %v", limit, err)
		}
	}
}
