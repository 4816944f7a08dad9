// Package sql reads the catalog tables that PyIceberg's SqlCatalog and Java's
// JdbcCatalog keep in an SQLite database.
package sql

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"slices"
	"strings"

	"lakehouse/common/catalog"
	"lakehouse/common/internal/settings"
	"lakehouse/common/storage"
)

type sqlCatalog struct {
	database sqliteFile
	name     string
}

// Open returns the catalog in the database at the property uri. One database
// can hold several: the property catalog-name picks one, and defaults to name.
func Open(_ context.Context, name string, properties map[string]string, _ storage.Store) (catalog.Catalog, error) {
	read := settings.NewReader(properties)
	database, err := parseURI(read.String("uri"))
	if err != nil {
		return nil, err
	}
	return sqlCatalog{database, cmp.Or(read.String("catalog-name"), name)}, nil
}

func (c sqlCatalog) Probe(ctx context.Context) (catalog.Contact, error) {
	err := c.database.read(ctx, func(tx *sql.Tx) error {
		_, err := columnsOf(ctx, tx, "iceberg_tables")
		return err
	})
	return catalog.Contact{Server: "the SQLite file " + string(c.database)}, err
}

func (c sqlCatalog) List(ctx context.Context) (catalog.Listing, error) {
	entries, err := c.tables(ctx, "ORDER BY table_namespace, table_name")
	return catalog.Listing{Tables: entries}, err
}

func (c sqlCatalog) Current(ctx context.Context, name catalog.Name, _ catalog.Pointer) (catalog.Pointer, error) {
	entries, err := c.tables(ctx, "AND table_namespace = ? AND table_name = ?", strings.Join(name.Namespace, "."), name.Table)
	switch {
	case err != nil:
		return catalog.Pointer{}, err
	case len(entries) == 0:
		return catalog.Pointer{}, fmt.Errorf("%s: %w", name, catalog.ErrNoSuchTable)
	case entries[0].Pointer.Location == "":
		return catalog.Pointer{}, fmt.Errorf("the row for %s in iceberg_tables has no metadata_location; register the table again", name)
	}
	return entries[0].Pointer, nil
}

// Close has nothing to release: each call opens the file anew, and so holds no
// lock between sweeps and sees a file that was replaced.
func (sqlCatalog) Close() error { return nil }

func (c sqlCatalog) tables(ctx context.Context, clause string, args ...any) (entries []catalog.Entry, err error) {
	err = c.database.read(ctx, func(tx *sql.Tx) error {
		query, err := tablesQuery(ctx, tx)
		if err != nil {
			return err
		}
		entries, err = queryAll(ctx, tx, scanEntry, query+" "+clause, append([]any{c.name}, args...)...)
		if err != nil || len(entries) > 0 {
			return err
		}
		return c.checkName(ctx, tx)
	})
	return entries, err
}

func tablesQuery(ctx context.Context, tx *sql.Tx) (string, error) {
	columns, err := columnsOf(ctx, tx, "iceberg_tables")
	if err != nil {
		return "", err
	}
	if len(columns) == 0 {
		return "", errors.New("it has no table iceberg_tables; set uri to the database that your engines use")
	}
	query := "SELECT table_namespace, table_name, coalesce(metadata_location, '') FROM iceberg_tables WHERE catalog_name = ?"
	// The second schema version keeps views here too. Rows from before the upgrade have no type.
	if slices.Contains(columns, "iceberg_type") {
		query += " AND coalesce(iceberg_type, 'TABLE') = 'TABLE'"
	}
	return query, nil
}

// checkName tells a catalog with no tables from a wrong catalog name.
func (c sqlCatalog) checkName(ctx context.Context, tx *sql.Tx) error {
	query := "SELECT DISTINCT catalog_name FROM iceberg_tables"
	columns, err := columnsOf(ctx, tx, "iceberg_namespace_properties")
	if err != nil {
		return err
	}
	if len(columns) > 0 {
		query += " UNION SELECT catalog_name FROM iceberg_namespace_properties"
	}
	names, err := queryAll(ctx, tx, scanText, query+" ORDER BY 1")
	if err != nil || len(names) == 0 || slices.Contains(names, c.name) {
		return err
	}
	return fmt.Errorf("it has no catalog named %q; set catalog-name to one of: %s", c.name, strings.Join(names, ", "))
}

func columnsOf(ctx context.Context, tx *sql.Tx, table string) ([]string, error) {
	return queryAll(ctx, tx, scanText, "SELECT lower(name) FROM pragma_table_info(?)", table)
}

func scanText(rows *sql.Rows) (text string, err error) {
	err = rows.Scan(&text)
	return text, err
}

func scanEntry(rows *sql.Rows) (entry catalog.Entry, err error) {
	var namespace string
	err = rows.Scan(&namespace, &entry.Name.Table, &entry.Pointer.Location)
	if namespace != "" {
		entry.Name.Namespace = strings.Split(namespace, ".")
	}
	return entry, err
}

func queryAll[T any](ctx context.Context, tx *sql.Tx, scan func(*sql.Rows) (T, error), query string, args ...any) ([]T, error) {
	rows, err := tx.QueryContext(ctx, query, args...)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	var values []T
	for rows.Next() {
		value, err := scan(rows)
		if err != nil {
			return nil, err
		}
		values = append(values, value)
	}
	return values, rows.Err()
}
