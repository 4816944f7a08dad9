package rest

import (
	"context"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"

	"lakehouse/common/catalog"
	"lakehouse/common/catalog/internal/parallel"
	"lakehouse/common/fault"
	"lakehouse/common/internal/remote"
)

var viewIsGone = regexp.MustCompile(`^NoSuch(Iceberg)?(View|Table|Namespace)`)

// listViews lists and loads the views of the namespaces. A view that cannot be loaded carries its own error.
func (c *restCatalog) listViews(ctx context.Context, all []*namespace) ([]catalog.View, error) {
	if c.endpoints.known() && !c.endpoints.has("/namespaces/{namespace}/views") {
		return nil, nil
	}
	names, problems := make([][]string, len(all)), make([]error, len(all))
	stopped := parallel.Each(ctx, len(all), func(ctx context.Context, i int) error {
		names[i], problems[i] = c.listNames(ctx, c.inNamespace(all[i].levels, "views"))
		if c.hasNoViews(problems[i]) {
			names[i], problems[i] = nil, nil
		}
		return parallel.Outage(problems[i])
	})
	var views []catalog.View
	for i, n := range all {
		slices.Sort(names[i])
		for _, name := range slices.Compact(names[i]) {
			views = append(views, catalog.View{Name: catalog.Name{Namespace: n.levels, Table: name}})
		}
	}
	if stopped != nil {
		return nil, stopped
	}
	if err := parallel.Each(ctx, len(views), func(ctx context.Context, i int) error {
		views[i].Pointer, views[i].Err = c.loadView(ctx, views[i].Name)
		return parallel.Outage(views[i].Err)
	}); err != nil {
		return nil, err
	}
	views = slices.DeleteFunc(views, func(view catalog.View) bool { return isGone(view.Err, viewIsGone) })
	slices.SortFunc(views, func(a, b catalog.View) int { return a.Name.Compare(b.Name) })
	for i, problem := range problems {
		if problem != nil {
			return views, fmt.Errorf("listing the views of %s: %w", strings.Join(all[i].levels, "."), problem)
		}
	}
	return views, nil
}

// hasNoViews excuses a namespace that is gone, and a server that never said it has views and does not know the route.
func (c *restCatalog) hasNoViews(err error) bool {
	return isGone(err, viewIsGone) || refusedWith(err, http.StatusNotImplemented, http.StatusNotAcceptable) ||
		!c.endpoints.known() && (isNotFound(err) || isUnsupported(err))
}

func (c *restCatalog) loadView(ctx context.Context, name catalog.Name) (catalog.Pointer, error) {
	reply, err := c.client.get(ctx, c.inNamespace(name.Namespace, "views")+"/"+escape(name.Table), nil)
	if err != nil {
		return catalog.Pointer{}, err
	}
	view, ok := parseLoaded(reply.body)
	if !ok || view.Metadata == nil {
		return catalog.Pointer{}, fault.New(fault.Other, "look in the catalog's log", "the catalog gave no metadata for the view %s", name)
	}
	return catalog.Pointer{Location: view.Location, Metadata: view.Metadata}, nil
}

// isGone needs the catalog's own word: any other 404 comes from a proxy or a wrong path.
func isGone(err error, codes *regexp.Regexp) bool {
	return isNotFound(err) && codes.MatchString(remote.FailureOf(err).Code)
}

// endpoints are the routes that a server advertises. An older server names none.
type endpoints []string

func (e endpoints) known() bool { return len(e) > 0 }

func (e endpoints) has(suffix string) bool {
	return slices.ContainsFunc(e, func(route string) bool { return strings.HasPrefix(route, "GET ") && strings.HasSuffix(route, suffix) })
}
