package ledger

import (
	"strings"

	"gorm.io/gorm/clause"

	"lakehouse/api/internal/database"
	"lakehouse/api/internal/server"
)

type searchInput struct {
	Text string `query:"q" maxLength:"200" doc:"Words that the name holds, in any letter case."`
	server.PageParams
}

// matchesOfAKind keeps a common word from crowding out the other kinds.
const matchesOfAKind = 20

func search(r reading, in *searchInput) (page server.Page[Match], err error) {
	var tables []tableRow
	exactFirst := clause.OrderBy{Expression: clause.Expr{
		SQL: "LOWER(name) = ? DESC, ended_ms IS NULL DESC, charged_bytes DESC, id", Vars: []any{strings.ToLower(strings.TrimSpace(in.Text))},
	}}
	if err := r.tables().Scopes(database.Containing("search_name", in.Text)).Order(exactFirst).Limit(matchesOfAKind).Find(&tables).Error; err != nil {
		return page, err
	}
	var matches []Match
	for _, table := range tables {
		matches = append(matches, Match{Kind: "table", Name: table.FullName, Table: new(table.ref())})
	}
	if strings.TrimSpace(in.Text) == "" {
		return server.PageOf(matches, in.PageParams)
	}

	var writers []WriterRef
	err = r.tx.Table("writers").Scopes(database.Containing("writers.search_name", in.Text)).
		Where("EXISTS (?)", r.ofTables("commits").Select("1").Where("commits.writer_id = writers.id")).
		Order("LENGTH(name), id").Limit(matchesOfAKind).Find(&writers).Error
	if err != nil {
		return page, err
	}
	for _, writer := range writers {
		matches = append(matches, Match{Kind: "writer", Name: writer.Name, Writer: &writer})
	}

	var columns []struct {
		TableKey
		ColumnName string
	}
	err = r.ofTables("table_columns").Select(tableKeyColumns + ", table_columns.name AS column_name").
		Scopes(database.Containing("table_columns.search_name", in.Text)).Where("tables.ended_ms IS NULL").
		Order("LENGTH(table_columns.name), tables.charged_bytes DESC, tables.id, table_columns.name").Limit(matchesOfAKind).Scan(&columns).Error
	if err != nil {
		return page, err
	}
	for _, column := range columns {
		matches = append(matches, Match{Kind: "column", Name: column.ColumnName, Table: new(column.ref())})
	}
	return server.PageOf(matches, in.PageParams)
}
