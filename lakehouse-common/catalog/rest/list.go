package rest

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/sync/errgroup"

	"lakehouse/common/catalog"
)

const (
	concurrentNamespaces = 8
	// maxDepth stops a server that answers every parent with a new child.
	maxDepth = 32
)

// namespace is one namespace, and what the server said of it.
type namespace struct {
	levels      []string
	listedBy    *namespace
	children    [][]string
	childrenErr error
	tables      []string
	tablesErr   error
}

func (c *restCatalog) Probe(ctx context.Context) (catalog.Contact, error) {
	_, err := c.listNamespaces(ctx, nil)
	return catalog.Contact{Server: "the REST catalog at " + c.client.config.root}, err
}

// List walks the namespaces one depth at a time. A namespace that cannot be
// listed gives an error, along with the tables of the others.
func (c *restCatalog) List(ctx context.Context) (catalog.Listing, error) {
	top, err := c.listNamespaces(ctx, nil)
	if err != nil {
		return catalog.Listing{}, err
	}
	var all []*namespace
	seen := map[string]bool{}
	for depth, batch := 0, unseenChildren([]*namespace{{children: top}}, seen); len(batch) > 0; depth++ {
		if depth == maxDepth {
			return catalog.Listing{Tables: entriesOf(all)}, fmt.Errorf("the catalog's namespaces nest more than %d deep; check namespace-separator", maxDepth)
		}
		c.fill(ctx, batch)
		all, batch = append(all, batch...), unseenChildren(batch, seen)
	}
	return catalog.Listing{Tables: entriesOf(all)}, c.firstProblem(ctx, all)
}

// unseenChildren skips repeats: a server that ignores the parent parameter names the same namespaces each time.
func unseenChildren(parents []*namespace, seen map[string]bool) []*namespace {
	var children []*namespace
	for _, parent := range parents {
		for _, levels := range parent.children {
			if key := strings.Join(levels, "\x00"); len(levels) > 0 && !seen[key] {
				seen[key] = true
				children = append(children, &namespace{levels: levels, listedBy: parent})
			}
		}
	}
	return children
}

func (c *restCatalog) fill(ctx context.Context, batch []*namespace) {
	// After a failure of the server as a whole, asking about the rest would only wait out more retries.
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(concurrentNamespaces)
	for _, n := range batch {
		group.Go(func() error {
			n.tables, n.tablesErr = c.listTables(ctx, n.levels)
			if isOutage(n.tablesErr) {
				return n.tablesErr
			}
			n.children, n.childrenErr = c.listNamespaces(ctx, n.levels)
			return nil
		})
	}
	if outage := group.Wait(); outage != nil {
		for _, n := range batch {
			if errors.Is(cmp.Or(n.tablesErr, n.childrenErr), context.Canceled) {
				n.tablesErr, n.childrenErr = outage, nil
			}
		}
	}
}

func isOutage(err error) bool {
	failed, ok := errors.AsType[*failure](err)
	return ok && (failed.status == 0 || failed.transient && failed.status != http.StatusInternalServerError)
}

// firstProblem returns the first error that could hide a table.
func (c *restCatalog) firstProblem(ctx context.Context, all []*namespace) error {
	// A server without nested namespaces refuses every parent. One that accepts any has no such excuse.
	flat := !slices.ContainsFunc(all, func(n *namespace) bool {
		_, unsupported := refusedWith(n.childrenErr,
			http.StatusBadRequest, http.StatusMethodNotAllowed, http.StatusNotAcceptable, http.StatusNotImplemented)
		return !unsupported
	})
	for _, n := range all {
		tablesErr, childrenErr := n.tablesErr, n.childrenErr
		if flat {
			childrenErr = nil
		}
		// Some servers list a parent that exists only through its children.
		if isNotFound(tablesErr) && slices.ContainsFunc(all, n.isAncestorOf) {
			tablesErr = nil
		}
		err := cmp.Or(tablesErr, childrenErr)
		if err != nil && (!isNotFound(err) || !c.wasDropped(ctx, n)) {
			return fmt.Errorf("listing the namespace %s: %w", strings.Join(n.levels, "."), err)
		}
	}
	return nil
}

func (n *namespace) isAncestorOf(other *namespace) bool {
	return len(other.levels) > len(n.levels) && slices.Equal(other.levels[:len(n.levels)], n.levels)
}

func isNotFound(err error) bool {
	_, notFound := refusedWith(err, http.StatusNotFound)
	return notFound
}

// wasDropped tells a namespace that went during the walk from one whose name
// the server did not understand, as with a wrong separator: that one is still listed.
func (c *restCatalog) wasDropped(ctx context.Context, n *namespace) bool {
	siblings, err := c.listNamespaces(ctx, n.listedBy.levels)
	if isNotFound(err) && n.listedBy.listedBy != nil {
		return c.wasDropped(ctx, n.listedBy)
	}
	return err == nil && !slices.ContainsFunc(siblings, func(levels []string) bool { return slices.Equal(levels, n.levels) })
}

func entriesOf(all []*namespace) []catalog.Entry {
	var entries []catalog.Entry
	for _, n := range all {
		for _, table := range n.tables {
			entries = append(entries, catalog.Entry{Name: catalog.Name{Namespace: n.levels, Table: table}})
		}
	}
	slices.SortFunc(entries, func(a, b catalog.Entry) int { return a.Name.Compare(b.Name) })
	// Pages that shift under a concurrent create repeat a table.
	return slices.CompactFunc(entries, func(a, b catalog.Entry) bool { return a.Name.Compare(b.Name) == 0 })
}

type page struct {
	Namespaces  [][]string              `json:"namespaces"`
	Identifiers []struct{ Name string } `json:"identifiers"`
	Next        string                  `json:"next-page-token"`
}

func (c *restCatalog) listNamespaces(ctx context.Context, parent []string) (namespaces [][]string, err error) {
	address := c.namespaces + "?"
	if len(parent) > 0 {
		address += "parent=" + escape(strings.Join(parent, c.separator)) + "&"
	}
	err = c.eachPage(ctx, address, "namespaces", func(p page) { namespaces = append(namespaces, p.Namespaces...) })
	return namespaces, err
}

func (c *restCatalog) listTables(ctx context.Context, namespace []string) (tables []string, err error) {
	err = c.eachPage(ctx, c.tablesOf(namespace)+"?", "identifiers", func(p page) {
		for _, identifier := range p.Identifiers {
			tables = append(tables, identifier.Name)
		}
	})
	return tables, err
}

// eachPage takes an address that ends in "?" or "&".
func (c *restCatalog) eachPage(ctx context.Context, address, key string, visit func(page)) error {
	if c.pageSize > 0 {
		address += "pageSize=" + strconv.Itoa(c.pageSize) + "&"
	}
	// An empty token on the first request tells the server that it may page.
	for token, used := "", map[string]bool{}; !used[token]; {
		used[token] = true
		reply, err := c.client.get(ctx, address+"pageToken="+escape(token), "")
		if err != nil {
			return err
		}
		var p page
		if !isReplyWith(reply.body, key, "next-page-token") || json.Unmarshal(reply.body, &p) != nil {
			return c.notIceberg("listing")
		}
		visit(p)
		if token = p.Next; token == "" {
			return nil
		}
	}
	return fmt.Errorf("the catalog at %s repeats a page of its listing; set rest-page-size high enough for one page", c.client.config.root)
}
