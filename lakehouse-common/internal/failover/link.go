package failover

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"time"

	"lakehouse/common/fault"
	"lakehouse/common/internal/remote"
	"lakehouse/common/internal/settings"
)

var (
	// ErrCut means that the other end closed the connection before it had answered.
	ErrCut = errors.New("closed the connection")
	// ErrGarbled means that it answered in another protocol.
	ErrGarbled = errors.New("gave an answer that makes no sense")
)

// Server is one address of a service.
type Server struct {
	// Name is for people, as in "the metastore at hms1:9083".
	Name    string
	Address string
	// Advice says what to do when it does not answer.
	Advice string
}

// Link is a TCP connection on which every exchange has a timeout and can be cancelled.
type Link struct {
	Server
	conn   net.Conn
	broken bool
	// failure is the first error of the network itself, which a library in between may have hidden.
	failure error
}

// Dial connects to a server.
func Dial(ctx context.Context, server Server, timeout time.Duration) (*Link, error) {
	conn, err := (&net.Dialer{Timeout: timeout, Control: remote.RefuseInstanceMetadata}).DialContext(ctx, "tcp", server.Address)
	if ctx.Err() != nil && err != nil {
		return nil, ctx.Err()
	}
	if failed, ok := errors.AsType[*net.OpError](err); ok {
		// As text: a timeout of the dialer's own must not pass for the end of the caller's context.
		return nil, fault.New(fault.Unreachable, server.Advice, "cannot connect to %s: %s", server.Name, failed.Err.Error())
	}
	return &Link{Server: server, conn: conn}, err
}

// Conn is the connection, for use inside Exchange.
func (l *Link) Conn() net.Conn { return watched{l.conn, l} }

// Exchange runs talk, which must fail only if the connection is of no further use. Its error is
// replaced by the context's or the network's where one of these caused it, and is otherwise taken to
// mean another protocol, unless it is classified.
func (l *Link) Exchange(ctx context.Context, timeout time.Duration, talk func() error) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	_ = l.conn.SetDeadline(time.Now().Add(timeout)) // It fails only if closed, which talk will find.
	stop := context.AfterFunc(ctx, func() { _ = l.conn.Close() })
	err := talk()
	if cancelled := !stop(); cancelled || err != nil {
		l.broken = true
	}
	classified, isClassified := errors.AsType[*fault.Error](err)
	switch {
	case err == nil:
		return nil
	case ctx.Err() != nil:
		return ctx.Err()
	case isClassified:
		return classified
	case errors.Is(l.failure, os.ErrDeadlineExceeded):
		return fault.New(fault.Unreachable, l.Advice, "%s did not answer within %s", l.Name, timeout)
	case l.failure != nil:
		return fault.New(fault.Unreachable, l.Advice, "%s %w", l.Name, ErrCut)
	}
	return fault.New(fault.Unreachable, l.Advice, "%s %w: %s", l.Name, ErrGarbled, settings.Quote(err.Error()))
}

// Broken implements Conn.
func (l *Link) Broken() bool { return l.broken }

// Close implements Conn.
func (l *Link) Close() error { return l.conn.Close() }

type watched struct {
	net.Conn
	link *Link
}

func (w watched) Read(buffer []byte) (int, error) {
	n, err := w.Conn.Read(buffer)
	return n, w.note(err)
}

func (w watched) Write(buffer []byte) (int, error) {
	n, err := w.Conn.Write(buffer)
	return n, w.note(err)
}

func (w watched) note(err error) error {
	if w.link.failure == nil {
		w.link.failure = err
	}
	return err
}

// ReadFrame reads a message that follows its length in four bytes. Memory grows only as bytes
// arrive, since another protocol's greeting reads as an enormous length.
func ReadFrame(from io.Reader, limit uint32) ([]byte, error) {
	var length uint32
	if err := binary.Read(from, binary.BigEndian, &length); err != nil {
		return nil, err
	}
	if length > limit {
		return nil, fmt.Errorf("it starts with %q", binary.BigEndian.AppendUint32(nil, length))
	}
	frame, err := io.ReadAll(io.LimitReader(from, int64(length)))
	if err == nil && len(frame) < int(length) {
		err = io.ErrUnexpectedEOF
	}
	return frame, err
}

// Frame puts a message's length before it.
func Frame(message []byte) []byte {
	return append(binary.BigEndian.AppendUint32(make([]byte, 0, 4+len(message)), uint32(len(message))), message...)
}
