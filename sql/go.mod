module lakehouse/sql

go 1.26.0
