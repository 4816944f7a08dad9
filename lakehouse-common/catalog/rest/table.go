package rest

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"regexp"

	"lakehouse/common/catalog"
	"lakehouse/common/fault"
)

var tableIsGone = regexp.MustCompile(`^NoSuch(Iceberg)?(Table|Namespace)`)

// loaded is the reply to loading a table, a view or a table's credentials.
type loaded struct {
	Location    string          `json:"metadata-location"`
	Metadata    json.RawMessage `json:"metadata"`
	Config      properties      `json:"config"`
	Credentials []struct {
		Prefix string     `json:"prefix"`
		Config properties `json:"config"`
	} `json:"storage-credentials"`
}

func parseLoaded(body []byte) (result loaded, ok bool) {
	ok = json.Unmarshal(body, &result) == nil
	if string(result.Metadata) == "null" {
		result.Metadata = nil
	}
	return result, ok
}

func (c *restCatalog) Current(ctx context.Context, name catalog.Name, known catalog.Pointer) (catalog.Pointer, error) {
	if err := c.ready(ctx); err != nil {
		return catalog.Pointer{}, err
	}
	// A server can default to only the snapshots that refs point at.
	reply, err := c.loadTable(ctx, name, "all", known.ETag)
	if isGone(err, tableIsGone) {
		return catalog.Pointer{}, fmt.Errorf("%s: %w", name, catalog.ErrNoSuchTable)
	}
	if err != nil {
		return catalog.Pointer{}, err
	}
	if reply.notModified {
		// A 304 brings no credentials. They are fetched if a file is read after all.
		if c.client.config.delegation != delegationOff {
			known.Credentials = newVended(c, name)
		}
		return known, nil
	}
	table, ok := parseLoaded(reply.body)
	if !ok {
		return catalog.Pointer{}, c.notIceberg("table")
	}
	if table.Location == "" {
		return catalog.Pointer{}, fault.New(fault.Other, "exclude it if it is staged or not an Iceberg table", "the catalog gave no metadata-location for %s", name)
	}
	pointer := catalog.Pointer{Location: table.Location, ETag: reply.etag, Metadata: table.Metadata}
	if c.client.config.delegation != delegationOff {
		if credentials := newVended(c, name); credentials.acceptTable(table) {
			pointer.Credentials = credentials
		}
	}
	return pointer, nil
}

func (c *restCatalog) loadTable(ctx context.Context, name catalog.Name, snapshots, etag string) (reply, error) {
	address, headers := c.tableAddress(name)+"?snapshots="+snapshots, http.Header{}
	if etag != "" {
		headers.Set("If-None-Match", etag)
	}
	if c.client.config.delegation != delegationIfOffered {
		return c.client.get(ctx, address, headers)
	}
	asking := headers.Clone()
	asking.Set(delegationHeader, vendedCredentials)
	reply, err := c.client.get(ctx, address, asking)
	// Some servers refuse the whole load if they cannot vend, or may not. The machine's own credentials may still do.
	if isUnsupported(err) || refusedWith(err, http.StatusForbidden, http.StatusUnprocessableEntity) {
		return c.client.get(ctx, address, headers)
	}
	return reply, err
}

func (c *restCatalog) tableAddress(name catalog.Name) string {
	return c.inNamespace(name.Namespace, "tables") + "/" + escape(name.Table)
}
