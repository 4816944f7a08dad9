package catalogs

import (
	"context"
	"errors"
	"io"
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"lakehouse/common/catalog"
	"lakehouse/common/fault"
	"lakehouse/common/storage"
	"lakehouse/common/storage/local"
	"lakehouse/common/tablegen"
)

// scripted is a catalog of one table, and its store. It hangs at the call named in hangsAt.
type scripted struct {
	storage.Store
	contact  catalog.Contact
	probeErr error
	listing  catalog.Listing
	location string
	hangsAt  string
}

func (s *scripted) wait(ctx context.Context, call string) error {
	if s.hangsAt != "" && strings.HasSuffix(call, s.hangsAt) {
		<-ctx.Done()
	}
	return ctx.Err()
}

type scriptedCatalog struct{ *scripted }

func (c scriptedCatalog) Probe(ctx context.Context) (catalog.Contact, error) {
	if err := c.wait(ctx, "probe"); err != nil {
		return catalog.Contact{}, err
	}
	return c.contact, c.probeErr
}

func (c scriptedCatalog) List(ctx context.Context) (catalog.Listing, error) {
	return c.listing, c.wait(ctx, "list")
}

func (c scriptedCatalog) Current(context.Context, catalog.Name, catalog.Pointer) (catalog.Pointer, error) {
	return catalog.Pointer{Location: c.location, Credentials: vended{}}, nil
}

func (scriptedCatalog) Close() error { return nil }

type vended struct{ storage.Credentials }

func (s *scripted) Open(ctx context.Context, path string) (io.ReadCloser, error) {
	if storage.CredentialsOf(ctx) == nil {
		return nil, errors.New("read without the vended credentials")
	}
	if err := s.wait(ctx, path); err != nil {
		return nil, err
	}
	return s.Store.Open(ctx, path)
}

func newScripted(t *testing.T) *scripted {
	table, err := tablegen.Create(time.Now(), tablegen.Options{Location: filepath.Join(t.TempDir(), "orders")})
	require.NoError(t, err)
	_, err = table.Commit(tablegen.Commit{At: time.Now(), Add: []tablegen.File{{Size: 10, Records: 1}}})
	require.NoError(t, err)
	return &scripted{
		Store: local.New(), location: table.Version().Path, contact: catalog.Contact{Server: "the server", Identity: "a token"},
		listing: catalog.Listing{Tables: []catalog.Entry{{Name: catalog.Name{Table: "orders"}}}},
	}
}

func (s *scripted) try(t *testing.T) (result ConnectionTest, statuses string) {
	ctx, cancel := context.WithTimeout(t.Context(), testTimeout)
	defer cancel()
	result = Drivers{
		Catalogs: map[string]Driver{"rest": func(context.Context, string, map[string]string, storage.Store) (catalog.Catalog, error) {
			return scriptedCatalog{s}, nil
		}},
		Store: func(context.Context, map[string]string) (storage.Store, error) { return s, nil },
	}.try(ctx, Definition{Type: "rest", Exclude: []string{"hidden"}})
	for _, step := range result.Steps {
		statuses += step.Status + " "
	}
	return result, strings.TrimSpace(statuses)
}

func TestAStepPassesOnlyIfItIsKnownTo(t *testing.T) {
	answered := catalog.Contact{Server: "the server"}
	for _, test := range []struct {
		kind    fault.Kind
		contact catalog.Contact
		want    string
	}{
		{fault.Misconfigured, catalog.Contact{}, "failed skipped skipped"},
		{fault.Unreachable, catalog.Contact{}, "failed skipped skipped"},
		{fault.Other, catalog.Contact{}, "failed skipped skipped"},
		{fault.Unauthenticated, catalog.Contact{}, "skipped failed skipped"},
		{fault.Unauthenticated, answered, "passed failed skipped"},
		{fault.Denied, answered, "passed skipped failed"},
		{fault.Denied, catalog.Contact{Server: "the server", Identity: "a token"}, "passed passed failed"},
		{fault.Busy, answered, "passed skipped failed"},
		{fault.Other, answered, "passed skipped failed"},
	} {
		s := newScripted(t)
		s.contact, s.probeErr = test.contact, fault.New(test.kind, "set x", "it broke")
		result, statuses := s.try(t)
		assert.Equal(t, test.want+" skipped skipped", statuses, "%+v", test)
		for _, step := range result.Steps {
			if step.Status == failed {
				assert.Equal(t, []string{"it broke", "Set x."}, []string{step.Message, step.Advice})
			}
		}
	}
}

func TestATestThatRunsOutOfTimeSaysAtWhichStep(t *testing.T) {
	for call, want := range map[string]string{
		"probe":    "failed skipped skipped skipped skipped",
		"list":     "passed passed failed skipped skipped",
		".json":    "passed passed passed failed skipped",
		"-m0.avro": "passed passed passed passed failed",
	} {
		s := newScripted(t)
		s.hangsAt = call
		synctest.Test(t, func(t *testing.T) {
			result, statuses := s.try(t)
			require.Equal(t, want, statuses)
			step := result.Steps[strings.Count(want, passed)]
			assert.Equal(t, "The test ran out of time at this step.", step.Message)
			assert.Equal(t, testTimeout.Milliseconds(), *step.DurationMs)
		})
	}
}

func TestWhatWasWorkedAroundIsAWarningAndViewsAreCounted(t *testing.T) {
	s := newScripted(t)
	s.contact.Warnings = []error{fault.New(fault.Unreachable, "remove it from uri", "the first address is dead")}
	s.listing.Views = []catalog.View{{Name: catalog.Name{Table: "daily"}}, {Name: catalog.Name{Table: "hidden"}}}
	s.listing.Others = make([]catalog.OtherTable, 2)
	s.listing.ViewsErr = errors.New("views are forbidden")
	result, statuses := s.try(t)
	assert.Equal(t, "warning passed warning passed passed", statuses)
	assert.Equal(t, []int{1, 1, 2}, []int{result.Tables, result.Views, result.OtherTables})
	assert.Equal(t, "Remove it from uri.", result.Steps[0].Advice)
	assert.Contains(t, result.Steps[2].Message, "views are forbidden")
}
