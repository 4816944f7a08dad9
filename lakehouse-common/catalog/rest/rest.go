// Package rest reads a catalog through the Iceberg REST API.
package rest

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"regexp"
	"strings"

	"lakehouse/common/catalog"
	"lakehouse/common/internal/settings"
	"lakehouse/common/storage"
)

const defaultSeparator = "%1F"

var tableIsGone = regexp.MustCompile(`^NoSuch(Iceberg)?(Table|Namespace)`)

type restCatalog struct {
	client *client
	// namespaces is the address of the namespaces resource, with the server's prefix.
	namespaces string
	// separator joins the levels of a namespace.
	separator string
	pageSize  int
}

// Open signs in to the catalog at the property uri and asks for its configuration.
func Open(ctx context.Context, _ string, properties map[string]string, _ storage.Store) (catalog.Catalog, error) {
	config, err := readConfig(properties)
	if err != nil {
		return nil, err
	}
	c := &restCatalog{client: newClient(config)}
	if err := c.configure(ctx, properties); err != nil {
		_ = c.Close()
		return nil, err
	}
	return c, nil
}

func (c *restCatalog) configure(ctx context.Context, properties map[string]string) error {
	config := c.client.config
	address := config.root + "/v1/config"
	if config.warehouse != "" {
		address += "?warehouse=" + escape(config.warehouse)
	}
	reply, err := c.client.get(ctx, address, "")
	if err != nil {
		return err
	}
	var server struct{ Defaults, Overrides map[string]any }
	if !isReplyWith(reply.body, "defaults", "overrides", "endpoints") || json.Unmarshal(reply.body, &server) != nil {
		return c.notIceberg("configuration")
	}
	merged := asText(server.Defaults)
	for key, value := range properties {
		merged[key] = cmp.Or(value, merged[key])
	}
	maps.Copy(merged, asText(server.Overrides))

	read := settings.NewReader(merged)
	root := config.root
	// Credentials go only to the server that the user named.
	if moved, err := url.Parse(read.String("uri")); err == nil && sameServer(moved, config.address) {
		root = strings.TrimSuffix(strings.TrimRight(moved.String(), "/"), "/v1")
	}
	c.namespaces = root + "/v1/" + escapePrefix(read.String("prefix")) + "namespaces"
	c.separator = unescape(cmp.Or(merged["namespace-separator"], defaultSeparator))
	c.pageSize = read.Count(0, "rest-page-size")
	return read.Err()
}

func (c *restCatalog) Current(ctx context.Context, name catalog.Name, known catalog.Pointer) (catalog.Pointer, error) {
	// A server can default to only the snapshots that refs point at.
	reply, err := c.client.get(ctx, c.tablesOf(name.Namespace)+"/"+escape(name.Table)+"?snapshots=all", known.ETag)
	// Any other 404 comes from a proxy or a wrong path, and says nothing of the table.
	if failed, ok := refusedWith(err, http.StatusNotFound); ok && tableIsGone.MatchString(failed.kind) {
		return catalog.Pointer{}, fmt.Errorf("%s: %w", name, catalog.ErrNoSuchTable)
	}
	if err != nil {
		return catalog.Pointer{}, err
	}
	if reply.notModified {
		return known, nil
	}
	var table struct {
		Location string          `json:"metadata-location"`
		Metadata json.RawMessage `json:"metadata"`
	}
	if json.Unmarshal(reply.body, &table) != nil {
		return catalog.Pointer{}, c.notIceberg("table")
	}
	if table.Location == "" {
		return catalog.Pointer{}, fmt.Errorf("the catalog gave no metadata-location for %s; exclude it if it is staged or not an Iceberg table", name)
	}
	if string(table.Metadata) == "null" {
		table.Metadata = nil
	}
	return catalog.Pointer{Location: table.Location, ETag: reply.etag, Metadata: table.Metadata}, nil
}

func (c *restCatalog) Close() error {
	c.client.transport.CloseIdleConnections()
	return nil
}

func (c *restCatalog) tablesOf(namespace []string) string {
	return c.namespaces + "/" + escape(strings.Join(namespace, c.separator)) + "/tables"
}

func (c *restCatalog) notIceberg(what string) error {
	return fmt.Errorf("%s did not answer with an Iceberg %s; check that uri is the address of a REST catalog", c.client.config.root, what)
}

// isReplyWith reports whether body is a JSON object that has one of the keys,
// or none at all: some servers leave out whatever is empty.
func isReplyWith(body []byte, keys ...string) bool {
	var object map[string]json.RawMessage
	if json.Unmarshal(body, &object) != nil || object == nil {
		return false
	}
	for _, key := range keys {
		if _, ok := object[key]; ok {
			return true
		}
	}
	return len(object) == 0
}

func asText(values map[string]any) map[string]string {
	text := map[string]string{}
	for key, value := range values {
		if value != nil {
			text[key] = fmt.Sprint(value)
		}
	}
	return text
}

// escape leaves no "+" or space, the two characters that servers decode differently.
func escape(text string) string {
	return strings.ReplaceAll(url.QueryEscape(text), "+", "%20")
}

func unescape(text string) string {
	if decoded, err := url.PathUnescape(text); err == nil {
		return decoded
	}
	return text
}

// escapePrefix takes a prefix of any number of segments, which some servers send encoded and some do not.
func escapePrefix(prefix string) string {
	var escaped strings.Builder
	for segment := range strings.SplitSeq(prefix, "/") {
		if segment != "" {
			escaped.WriteString(url.PathEscape(unescape(segment)) + "/")
		}
	}
	return escaped.String()
}
