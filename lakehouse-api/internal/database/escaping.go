package database

import (
	"context"
	"database/sql/driver"
	"fmt"
)

// escapingConnector applies escape to every argument and unescape to every result.
type escapingConnector struct{ driver.Connector }

// contextConn is what both drivers' connections offer.
type contextConn interface {
	driver.Conn
	driver.ConnBeginTx
	driver.ConnPrepareContext
	driver.ExecerContext
	driver.QueryerContext
}

type contextStmt interface {
	driver.Stmt
	driver.StmtExecContext
	driver.StmtQueryContext
}

func (c escapingConnector) Connect(ctx context.Context) (driver.Conn, error) {
	conn, err := c.Connector.Connect(ctx)
	if err != nil {
		return nil, err
	}
	capable, ok := conn.(contextConn)
	if !ok {
		return nil, fmt.Errorf("the driver's %T takes no contexts", conn)
	}
	return escapingConn{capable}, nil
}

type escapingConn struct{ contextConn }

func (c escapingConn) ExecContext(ctx context.Context, query string, arguments []driver.NamedValue) (driver.Result, error) {
	return c.contextConn.ExecContext(ctx, query, escapeAll(arguments))
}

func (c escapingConn) QueryContext(ctx context.Context, query string, arguments []driver.NamedValue) (driver.Rows, error) {
	return unescaped(c.contextConn.QueryContext(ctx, query, escapeAll(arguments)))
}

func (c escapingConn) PrepareContext(ctx context.Context, query string) (driver.Stmt, error) {
	prepared, err := c.contextConn.PrepareContext(ctx, query)
	if err != nil {
		return nil, err
	}
	capable, ok := prepared.(contextStmt)
	if !ok {
		return nil, fmt.Errorf("the driver's %T takes no contexts", prepared)
	}
	return escapingStmt{capable}, nil
}

// ResetSession is how the pool learns that the server has closed a connection.
func (c escapingConn) ResetSession(ctx context.Context) error {
	if resetter, ok := c.contextConn.(driver.SessionResetter); ok {
		return resetter.ResetSession(ctx)
	}
	return nil
}

type escapingStmt struct{ contextStmt }

func (s escapingStmt) ExecContext(ctx context.Context, arguments []driver.NamedValue) (driver.Result, error) {
	return s.contextStmt.ExecContext(ctx, escapeAll(arguments))
}

func (s escapingStmt) QueryContext(ctx context.Context, arguments []driver.NamedValue) (driver.Rows, error) {
	return unescaped(s.contextStmt.QueryContext(ctx, escapeAll(arguments)))
}

// escapeAll works in place: database/sql builds the slice anew for each try.
func escapeAll(arguments []driver.NamedValue) []driver.NamedValue {
	for i, argument := range arguments {
		if text, ok := argument.Value.(string); ok {
			arguments[i].Value = escape(text)
		}
	}
	return arguments
}

type unescapingRows struct{ driver.Rows }

func unescaped(rows driver.Rows, err error) (driver.Rows, error) {
	if err != nil {
		return nil, err
	}
	return unescapingRows{rows}, nil
}

func (r unescapingRows) Next(values []driver.Value) error {
	if err := r.Rows.Next(values); err != nil {
		return err
	}
	for i, value := range values {
		if stored, ok := value.(string); ok {
			values[i] = unescape(stored)
		}
	}
	return nil
}
