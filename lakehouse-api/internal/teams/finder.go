package teams

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// finder finds tables by the names that people write for them.
type finder struct {
	byID map[int64]entry
	// byName has each table under its lower-case dotted name, with and without its catalog, and under its own name.
	byName map[string][]int64
}

func newFinder(entries []entry) finder {
	f := finder{byID: make(map[int64]entry, len(entries)), byName: map[string][]int64{}}
	for _, entry := range entries {
		f.byID[entry.ID] = entry
		for _, name := range entry.spellings() {
			key := strings.ToLower(name)
			f.byName[key] = append(f.byName[key], entry.ID)
		}
	}
	return f
}

func (e entry) spellings() []string {
	dotted := e.dotted()
	return slices.Compact([]string{dotted, dotted[len(e.Catalog)+1:], e.Name})
}

// find goes by the name. The id only tells namesakes apart, as it means nothing in another installation.
func (f finder) find(catalog, name, idText string) (entry, error) {
	id, _ := strconv.ParseInt(idText, 10, 64)
	if name == "" {
		if found, known := f.byID[id]; known {
			return found, nil
		}
		return entry{}, fmt.Errorf("the row names no table")
	}
	var found []entry
	for _, candidate := range f.byName[strings.ToLower(name)] {
		if catalog == "" || strings.EqualFold(f.byID[candidate].Catalog, catalog) {
			found = append(found, f.byID[candidate])
		}
	}
	for _, better := range []func(entry) bool{
		func(e entry) bool { return e.ID == id },
		func(e entry) bool { return e.State == "active" },
		func(e entry) bool { return slices.Contains(e.spellings(), name) },
	} {
		if slices.ContainsFunc(found, better) {
			found = slices.DeleteFunc(found, func(e entry) bool { return !better(e) })
		}
	}
	switch len(found) {
	case 0:
		return entry{}, fmt.Errorf("no table %q has been collected", strings.TrimPrefix(catalog+"."+name, "."))
	case 1:
		return found[0], nil
	default:
		return entry{}, fmt.Errorf("%q could be %s (id %d) or %s (id %d); write its catalog and namespace, or its table_id",
			name, found[0].dotted(), found[0].ID, found[1].dotted(), found[1].ID)
	}
}
