package rest

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"lakehouse/common/catalog"
	"lakehouse/common/catalog/internal/parallel"
	"lakehouse/common/fault"
)

// maxDepth stops a server that answers every parent with a new child.
const maxDepth = 32

// namespace is one namespace, and what the server said of it.
type namespace struct {
	levels      []string
	listedBy    *namespace
	children    [][]string
	childrenErr error
	tables      []string
	tablesErr   error
}

// List walks the namespaces one depth at a time. A namespace that cannot be
// listed gives an error, along with the tables of the others.
func (c *restCatalog) List(ctx context.Context) (catalog.Listing, error) {
	if err := c.ready(ctx); err != nil {
		return catalog.Listing{}, err
	}
	top, err := c.listNamespaces(ctx, nil)
	if err != nil {
		return catalog.Listing{}, err
	}
	var all []*namespace
	seen := map[string]bool{}
	for depth, batch := 0, unseenChildren([]*namespace{{children: top}}, seen); len(batch) > 0; depth++ {
		if depth == maxDepth {
			return catalog.Listing{Tables: entriesOf(all)}, fault.New(fault.Other, "check namespace-separator", "the catalog's namespaces nest more than %d deep", maxDepth)
		}
		batch = slices.DeleteFunc(batch, func(n *namespace) bool { return !catalog.FilterOf(ctx).MayInclude(n.levels) })
		err := c.fill(ctx, batch)
		if all, batch = append(all, batch...), unseenChildren(batch, seen); err != nil {
			return catalog.Listing{Tables: entriesOf(all)}, err
		}
	}
	listing := catalog.Listing{Tables: entriesOf(all)}
	listing.Views, listing.ViewsErr = c.listViews(ctx, all)
	return listing, cmp.Or(ctx.Err(), c.firstProblem(ctx, all))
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

func (c *restCatalog) fill(ctx context.Context, batch []*namespace) error {
	return parallel.Each(ctx, len(batch), func(ctx context.Context, i int) error {
		n := batch[i]
		if n.tables, n.tablesErr = c.listNames(ctx, c.inNamespace(n.levels, "tables")); parallel.Outage(n.tablesErr) == nil {
			n.children, n.childrenErr = c.listNamespaces(ctx, n.levels)
		}
		return n.explain(cmp.Or(parallel.Outage(n.tablesErr), parallel.Outage(n.childrenErr)))
	})
}

func (n *namespace) explain(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("listing the namespace %s: %w", strings.Join(n.levels, "."), err)
}

// firstProblem returns the first error that could hide a table.
func (c *restCatalog) firstProblem(ctx context.Context, all []*namespace) error {
	// A server without nested namespaces refuses every parent. One that accepts any has no such excuse.
	flat := !slices.ContainsFunc(all, func(n *namespace) bool { return !isUnsupported(n.childrenErr) })
	for _, n := range all {
		tablesErr, childrenErr := n.tablesErr, n.childrenErr
		if flat {
			childrenErr = nil
		}
		// Some servers list a parent that exists only through its children.
		if isGone(tablesErr, tableIsGone) && n.hasDescendants(all) {
			tablesErr = nil
		}
		err := cmp.Or(tablesErr, childrenErr)
		if err != nil && (!isNotFound(err) || !c.wasDropped(ctx, n)) {
			return n.explain(err)
		}
	}
	return nil
}

// hasDescendants counts its children too, which are not among all if they are excluded.
func (n *namespace) hasDescendants(all []*namespace) bool {
	isUnder := func(levels []string) bool {
		return len(levels) > len(n.levels) && slices.Equal(levels[:len(n.levels)], n.levels)
	}
	return slices.ContainsFunc(n.children, isUnder) || slices.ContainsFunc(all, func(other *namespace) bool { return isUnder(other.levels) })
}

func isNotFound(err error) bool { return refusedWith(err, http.StatusNotFound) }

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

// listNames lists tables or views.
func (c *restCatalog) listNames(ctx context.Context, address string) (names []string, err error) {
	err = c.eachPage(ctx, address+"?", "identifiers", func(p page) {
		for _, identifier := range p.Identifiers {
			names = append(names, identifier.Name)
		}
	})
	return names, err
}

// eachPage takes an address that ends in "?" or "&".
func (c *restCatalog) eachPage(ctx context.Context, address, key string, visit func(page)) error {
	if c.pageSize > 0 {
		address += "pageSize=" + strconv.Itoa(c.pageSize) + "&"
	}
	// An empty token on the first request tells the server that it may page.
	for token, used := "", map[string]bool{}; !used[token]; {
		used[token] = true
		reply, err := c.client.get(ctx, address+"pageToken="+escape(token), nil)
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
	return fault.New(fault.Other, "set rest-page-size high enough for one page", "the catalog at %s repeats a page of its listing", c.client.config.root)
}
