package database

import (
	"crypto/sha256"
	"database/sql"
	"database/sql/driver"
	"errors"
	"fmt"
	"math/big"
	"slices"
	"strings"

	"gorm.io/gorm"
)

type column struct {
	Name, Type string
	Generated  bool
}

func copyTables(source, target *gorm.DB, report func(Moved)) error {
	tables, err := tablesInOrder(source)
	if err != nil {
		return err
	}
	columns := map[string][]column{}
	// Backwards, to delete the rows that the migrations made before those that they refer to.
	for _, table := range slices.Backward(tables) {
		if columns[table], err = commonColumns(source, target, table); err != nil {
			return err
		}
		if err := target.Exec("DELETE FROM " + table).Error; err != nil {
			return err
		}
	}
	for _, table := range tables {
		rows, err := copyTable(source, target, table, columns[table])
		if err != nil {
			return fmt.Errorf("table %s: %w", table, err)
		}
		report(Moved{table, rows})
	}
	return source.Statement.Context.Err()
}

// tablesInOrder returns SQLite's tables, each after those that it refers to.
func tablesInOrder(source *gorm.DB) (tables []string, err error) {
	err = source.Raw(`
		WITH RECURSIVE depths (name, depth) AS (
			SELECT name, 0 FROM sqlite_schema WHERE type = 'table' AND name NOT LIKE 'sqlite\_%' ESCAPE '\' AND name <> ?
			UNION
			SELECT child.name, depth + 1 FROM depths, sqlite_schema AS child, pragma_foreign_key_list(child.name) AS reference
			WHERE child.type = 'table' AND reference."table" = depths.name AND child.name <> depths.name AND depth < 100
		)
		SELECT name FROM depths GROUP BY name ORDER BY MAX(depth), name`, versionTable).Scan(&tables).Error
	return tables, err
}

// commonColumns fails for a table or a column that somebody has added by hand, which would be left behind.
func commonColumns(source, target *gorm.DB, table string) (columns []column, err error) {
	err = target.Raw(`
		SELECT column_name AS name, data_type AS type, is_identity = 'YES' AS generated FROM information_schema.columns
		WHERE table_schema = current_schema() AND table_name = ? ORDER BY ordinal_position`, table).Scan(&columns).Error
	if err != nil {
		return nil, err
	}
	var names []string
	if err := source.Raw("SELECT name FROM pragma_table_info(?)", table).Scan(&names).Error; err != nil {
		return nil, err
	}
	for _, name := range names {
		if !slices.ContainsFunc(columns, func(c column) bool { return c.Name == name }) {
			return nil, fmt.Errorf("the source has %s.%s, which is not part of the schema and has no place to go; drop it from a copy, and move that", table, name)
		}
	}
	return columns, nil
}

func copyTable(source, target *gorm.DB, table string, columns []column) (rows int64, err error) {
	var sent, stored checksum
	var readErr error
	err = Load(target, Insert{Table: table, Columns: namesOf(columns)}, func(add func(...any)) {
		readErr = eachValues(source, table, columns, func(values []any) {
			sent.add(values)
			add(values...)
		})
	})
	if err := errors.Join(readErr, err); err != nil {
		return 0, err
	}
	if err := eachValues(target, table, columns, stored.add); err != nil {
		return 0, err
	}
	if err := source.Table(table).Count(&rows).Error; err != nil {
		return 0, err
	}
	if rows != stored.rows || sent.sum.Cmp(&stored.sum) != 0 {
		return 0, fmt.Errorf("the copy's contents (%d rows) are not the source's (%d rows)", stored.rows, rows)
	}
	for _, column := range columns {
		if column.Generated {
			if err := continueIDs(source, target, table, column.Name); err != nil {
				return 0, err
			}
		}
	}
	// Without statistics the first queries would be planned for empty tables.
	return rows, target.Exec("ANALYZE " + table).Error
}

// continueIDs also skips the ids of rows that have been deleted, which links and logs may still name.
func continueIDs(source, target *gorm.DB, table, column string) error {
	var last int64
	err := source.Raw("SELECT MAX(COALESCE(MAX("+column+"), 0), COALESCE((SELECT seq FROM sqlite_sequence WHERE name = ?), 0)) FROM "+table, table).Scan(&last).Error
	if err != nil || last < 1 {
		return err
	}
	return target.Exec("SELECT setval(pg_get_serial_sequence(?, ?), ?)", table, column, last).Error
}

func namesOf(columns []column) string {
	names := make([]string, len(columns))
	for i, column := range columns {
		names[i] = column.Name
	}
	return strings.Join(names, ", ")
}

// eachValues reads a table of either database as PostgreSQL's types.
func eachValues(db *gorm.DB, table string, columns []column, visit func(values []any)) error {
	targets := make([]any, len(columns))
	for i, column := range columns {
		targets[i] = map[string]any{
			"bigint": new(sql.Null[int64]), "boolean": new(sql.Null[bool]), "text": new(sql.Null[string]),
			"bytea": new(sql.Null[[]byte]), "double precision": new(sql.Null[float64]),
		}[column.Type]
		if targets[i] == nil {
			return fmt.Errorf("%s is of the type %s, which cannot be moved", column.Name, column.Type)
		}
	}
	return EachRow(db.Raw("SELECT "+namesOf(columns)+" FROM "+table), targets, func() (err error) {
		values := make([]any, len(targets))
		for i, target := range targets {
			if values[i], err = target.(driver.Valuer).Value(); err != nil {
				return err
			}
		}
		visit(values)
		return nil
	})
}

// checksum adds up the rows' digests, so their order does not matter.
type checksum struct {
	rows int64
	sum  big.Int
}

func (c *checksum) add(values []any) {
	digest := sha256.New()
	for _, value := range values {
		switch value := value.(type) {
		case string:
			fmt.Fprintf(digest, "%d:%s", len(value), value)
		case []byte:
			fmt.Fprintf(digest, "%d:%s", len(value), value)
		default:
			fmt.Fprintf(digest, "%v;", value)
		}
	}
	c.rows++
	c.sum.Add(&c.sum, new(big.Int).SetBytes(digest.Sum(nil)))
}
