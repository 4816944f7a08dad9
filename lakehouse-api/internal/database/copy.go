package database

import (
	"database/sql"
	"database/sql/driver"
	"strconv"
	"strings"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/stdlib"
	"gorm.io/gorm"
)

const (
	// These bound the memory, and the time, of one statement.
	batchRows  = 20_000
	batchBytes = 16 << 20
	// Under these sizes, the round trips of a COPY and the making of a staging table cost more than they save.
	minCopyRows   = 32
	minStagedRows = 512
)

func loadPostgres(tx *gorm.DB, into Insert, rows Rows) error {
	return inBatches(rows, func(batch [][]any) error {
		switch {
		case into.OnConflict == "" && len(batch) >= minCopyRows:
			return copyRows(tx, into.Table, into.columns(), batch)
		case len(batch) >= minStagedRows:
			return copyAndMerge(tx, into, batch)
		default:
			return pipeline(tx, into.oneRow(), batch)
		}
	})
}

// copyAndMerge goes through a temporary table, because COPY has no ON CONFLICT.
func copyAndMerge(tx *gorm.DB, into Insert, batch [][]any) error {
	const staging = "lakehouse_staging"
	err := tx.Exec("CREATE TEMPORARY TABLE " + staging + " AS SELECT " + into.Columns + " FROM " + into.Table + " WITH NO DATA").Error
	if err != nil {
		return err
	}
	if err := copyRows(tx, staging, into.columns(), batch); err != nil {
		return err
	}
	return tx.Exec(into.from("SELECT * FROM "+staging) + "; DROP TABLE " + staging).Error
}

func copyRows(tx *gorm.DB, table string, columns []string, batch [][]any) error {
	return withPgx(transactionOf(tx).conn, func(conn *pgx.Conn) error {
		_, err := conn.CopyFrom(tx.Statement.Context, pgx.Identifier{table}, columns, pgx.CopyFromRows(batch))
		return err
	})
}

// pipeline sends a statement for every row, and only then waits for the answers.
func pipeline(tx *gorm.DB, statement string, rows [][]any) error {
	for number := 1; strings.Contains(statement, "?"); number++ {
		statement = strings.Replace(statement, "?", "$"+strconv.Itoa(number), 1)
	}
	var batch pgx.Batch
	for _, values := range rows {
		batch.Queue(statement, values...)
	}
	return withPgx(transactionOf(tx).conn, func(conn *pgx.Conn) error {
		return conn.SendBatch(tx.Statement.Context, &batch).Close()
	})
}

func inBatches(rows Rows, send func(batch [][]any) error) (err error) {
	var batch [][]any
	var size int
	rows(func(values ...any) {
		if err != nil {
			return
		}
		if values, err = storable(values); err != nil {
			return
		}
		if batch, size = append(batch, values), size+sizeOf(values); len(batch) == batchRows || size >= batchBytes {
			batch, size, err = nil, 0, send(batch)
		}
	})
	if err != nil || len(batch) == 0 {
		return err
	}
	return send(batch)
}

func sizeOf(values []any) (size int) {
	for _, value := range values {
		switch value := value.(type) {
		case string:
			size += len(value)
		case []byte:
			size += len(value)
		}
	}
	return size
}

// storable does for values that go straight to pgx what database/sql and escapingConn do for others.
func storable(values []any) (converted []any, err error) {
	converted = make([]any, len(values))
	for i, value := range values {
		if converted[i], err = driver.DefaultParameterConverter.ConvertValue(value); err != nil {
			return nil, err
		}
		if text, ok := converted[i].(string); ok {
			converted[i] = escape(text)
		}
	}
	return converted, nil
}

func withPgx(conn *sql.Conn, use func(*pgx.Conn) error) error {
	return conn.Raw(func(raw any) error { return use(raw.(escapingConn).contextConn.(*stdlib.Conn).Conn()) })
}
