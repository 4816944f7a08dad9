package database

import (
	"errors"

	"gorm.io/gorm"
)

// Repeat prepares a statement once and runs it for each row that rows gives to
// exec. For thousands of rows it is several times faster than GORM's batches.
// After a failure exec does nothing, and Repeat returns the failure.
func Repeat(tx *gorm.DB, statement string, rows func(exec func(values ...any))) error {
	ctx := tx.Statement.Context
	prepared, err := tx.Statement.ConnPool.PrepareContext(ctx, statement)
	if err != nil {
		return err
	}
	rows(func(values ...any) {
		if err == nil {
			_, err = prepared.ExecContext(ctx, values...)
		}
	})
	return errors.Join(err, prepared.Close())
}

// EachRow runs a query and calls visit after scanning each row into targets,
// without holding all rows in memory.
func EachRow(query *gorm.DB, targets []any, visit func() error) error {
	rows, err := query.Rows()
	if err != nil {
		return err
	}
	defer func() { _ = rows.Close() }()
	for rows.Next() {
		if err := rows.Scan(targets...); err != nil {
			return err
		}
		if err := visit(); err != nil {
			return err
		}
	}
	return rows.Err()
}
