package teams

import (
	"strings"

	"golang.org/x/text/unicode/norm"
	"gorm.io/gorm"

	"lakehouse/api/internal/server"
)

// noOwnerName is what files and the API call team 0.
const noOwnerName = "(no owner)"

// directory is every team, with all its names.
type directory struct {
	names   map[int64]string
	aliases map[int64][]string
	byKey   map[string]int64
}

func loadDirectory(tx *gorm.DB) (directory, error) {
	var rows []struct {
		ID    int64
		Name  string
		Alias bool
	}
	err := tx.Raw("SELECT id, name, FALSE AS alias FROM teams WHERE id > 0 UNION ALL SELECT team_id, name, TRUE FROM team_aliases ORDER BY name").Scan(&rows).Error
	d := directory{names: map[int64]string{}, aliases: map[int64][]string{}, byKey: map[string]int64{}}
	for _, row := range rows {
		d.byKey[nameKey(row.Name)] = row.ID
		if row.Alias {
			d.aliases[row.ID] = append(d.aliases[row.ID], row.Name)
		} else {
			d.names[row.ID] = row.Name
		}
	}
	return d, err
}

// nameKey is the same for "Data Platform", "data-platform" and "DATA_PLATFORM".
func nameKey(name string) string {
	spaced := strings.Map(func(r rune) rune {
		if r == '-' || r == '_' {
			return ' '
		}
		return r
	}, norm.NFKC.String(name))
	return strings.ToLower(strings.Join(strings.Fields(spaced), " "))
}

func meansNoOwner(name string) bool { return strings.Trim(nameKey(name), "()") == "no owner" }

func (d directory) find(name string) (id int64, found bool) {
	id, found = d.byKey[nameKey(name)]
	return id, found
}

func (d directory) name(id int64) string {
	if id == nobody {
		return noOwnerName
	}
	return d.names[id]
}

func (d directory) ref(id int64) OwnerRef { return OwnerRef{ID: id, Name: d.name(id)} }

func (d directory) check(location string, id int64) error {
	if d.names[id] == "" {
		return server.Invalid(location, "there is no team %d; create the team first", id)
	}
	return nil
}

func (d directory) require(id int64) error {
	if d.names[id] == "" {
		return server.NotFound("there is no team %d", id)
	}
	return nil
}
