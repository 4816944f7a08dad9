package teams

import (
	"encoding/json"
	"slices"
	"strings"

	"gorm.io/gorm"

	"lakehouse/api/internal/database"
	"lakehouse/api/internal/namespace"
	"lakehouse/common/cost"
)

// timeline is a value now, and what it was before each day on which it changed, latest first.
type timeline[T any] struct {
	now     T
	changes []change[T]
}

type change[T any] struct {
	day    cost.Day
	before T
}

// at gives a day the value that it ended with.
func (t timeline[T]) at(day cost.Day) T {
	value := t.now
	for _, change := range t.changes {
		if change.day <= day {
			break
		}
		value = change.before
	}
	return value
}

func (t timeline[T]) days() (days []cost.Day) {
	for _, change := range t.changes {
		days = append(days, change.day)
	}
	return days
}

type place struct{ catalog, namespace, name string }

func (p place) inCatalog() string { return strings.TrimPrefix(p.namespace+"."+p.name, ".") }

// past is what rules look at, day by day, so that a rename or a new property changes no earlier day's owner.
type past struct {
	place      timeline[place]
	properties map[string]timeline[string]
	// writer is a table's main writer, or a writer's own name. It is empty if unknown.
	writer timeline[string]
}

func (p *past) turningDays() []cost.Day {
	days := append(p.place.days(), p.writer.days()...)
	for _, property := range p.properties {
		days = append(days, property.days()...)
	}
	return days
}

// tablePasts reads only what the rules ask about. It leaves out tables that were never read.
func tablePasts(tx *gorm.DB, ids []int64, rules []rule) (map[int64]*past, error) {
	pasts, err := tablePlaces(tx, ids)
	if err != nil {
		return nil, err
	}
	var keys []string
	for _, rule := range rules {
		if key := rule.conditions.Property; key != "" && !slices.Contains(keys, key) {
			keys = append(keys, key)
		}
	}
	if len(keys) > 0 {
		if err := addProperties(tx, pasts, ids, keys); err != nil {
			return nil, err
		}
	}
	if slices.ContainsFunc(rules, func(r rule) bool { return !r.writer.isEmpty() }) {
		err = addMainWriters(tx, pasts, ids)
	}
	return pasts, err
}

func tablePlaces(tx *gorm.DB, ids []int64) (map[int64]*past, error) {
	pasts := make(map[int64]*past, len(ids))
	var id int64
	var now place
	query := tx.Raw("SELECT id, catalog, namespace, name FROM tables WHERE id IN ? AND state <> 'pending'", ids)
	err := database.EachRow(query, []any{&id, &now.catalog, &now.namespace, &now.name}, func() error {
		now.namespace = strings.Join(namespace.Decode(now.namespace), ".")
		pasts[id] = &past{place: timeline[place]{now: now}}
		return nil
	})
	if err != nil {
		return nil, err
	}
	var day cost.Day
	var dotted string
	query = tx.Raw("SELECT table_id, day, value_before FROM table_changes WHERE table_id IN ? AND kind = 'name' ORDER BY at_ms DESC, id DESC", ids)
	return pasts, database.EachRow(query, []any{&id, &day, &dotted}, func() error {
		if past := pasts[id]; past != nil {
			past.place.changes = append(past.place.changes, change[place]{day, splitPlace(dotted)})
		}
		return nil
	})
}

func splitPlace(dotted string) place {
	catalog, rest, _ := strings.Cut(dotted, ".")
	dot := strings.LastIndexByte(rest, '.')
	return place{catalog, rest[:max(dot, 0)], rest[dot+1:]}
}

func addProperties(tx *gorm.DB, pasts map[int64]*past, ids []int64, keys []string) error {
	var id int64
	var encoded string
	err := database.EachRow(tx.Raw("SELECT table_id, properties FROM table_details WHERE table_id IN ?", ids), []any{&id, &encoded}, func() error {
		var now map[string]string
		if err := json.Unmarshal([]byte(encoded), &now); err != nil || pasts[id] == nil {
			return err
		}
		pasts[id].properties = make(map[string]timeline[string], len(keys))
		for _, key := range keys {
			pasts[id].properties[key] = timeline[string]{now: now[key]}
		}
		return nil
	})
	if err != nil {
		return err
	}
	// The first sweep logs every property as new, though it cannot know since when.
	query := tx.Raw(`
		SELECT c.table_id, c.subject, c.day, COALESCE(c.value_before, '') FROM table_changes AS c
		JOIN tables ON tables.id = c.table_id
		LEFT JOIN tables AS origin ON origin.id = tables.first_registration
		WHERE c.table_id IN ? AND c.kind = 'property' AND c.subject IN ? AND c.at_ms > COALESCE(origin.first_version_ms, tables.first_version_ms, 0)
		ORDER BY c.at_ms DESC, c.id DESC`, ids, keys)
	var key string
	var edit change[string]
	return database.EachRow(query, []any{&id, &key, &edit.day, &edit.before}, func() error {
		if past := pasts[id]; past != nil && past.properties != nil {
			property := past.properties[key]
			property.changes = append(property.changes, edit)
			past.properties[key] = property
		}
		return nil
	})
}
