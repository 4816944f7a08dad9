package metastore

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"

	"lakehouse/common/fault"
	"lakehouse/common/internal/failover"
	"lakehouse/common/internal/kerberos"
)

// The first byte of each message of Thrift's SASL negotiation.
const (
	saslStart byte = iota + 1
	saslOK
	saslBad
	saslError
	saslComplete
)

const maxNegotiationMessage = 1 << 20

func authenticate(stream io.ReadWriter, session *kerberos.Session, server string) error {
	send := func(status byte, payload []byte) error {
		_, err := stream.Write(append([]byte{status}, failover.Frame(payload)...))
		return err
	}
	response, err := session.Open()
	if err == nil {
		err = send(saslStart, []byte("GSSAPI"))
	}
	for status := saslOK; err == nil; {
		if session.Complete() {
			status = saslComplete
		}
		if err := send(status, response); err != nil {
			return err
		}
		var answer [1]byte
		if _, err := io.ReadFull(stream, answer[:]); err != nil {
			return err
		}
		var challenge []byte
		switch challenge, err = failover.ReadFrame(stream, maxNegotiationMessage); {
		case err != nil:
		case answer[0] == saslBad || answer[0] == saslError:
			return session.Refused(server, string(challenge))
		case answer[0] == saslComplete && session.Complete():
			return nil
		case answer[0] == saslOK:
			response, err = session.Answer(challenge)
		default:
			return fmt.Errorf("it sent the status %d during authentication", answer[0])
		}
	}
	return err
}

// diagnose tells why a server hung up on a plain request, where it can.
func (c config) diagnose(ctx context.Context, address string, err error) error {
	if c.login == nil && (errors.Is(err, failover.ErrCut) || errors.Is(err, failover.ErrGarbled)) && c.speaksSASL(ctx, address) {
		return fault.New(fault.Unauthenticated, "set kerberos.keytab and hive.metastore.sasl.enabled=true, or check that the port is not HiveServer2's",
			"%s asks for Kerberos", c.server(address).Name)
	}
	return err
}

// speaksSASL offers a mechanism that no server has, as only then does one say what it wants.
func (c config) speaksSASL(ctx context.Context, address string) bool {
	link, err := failover.Dial(ctx, c.server(address), c.connectTimeout)
	if err != nil {
		return false
	}
	defer link.Close()
	var status [1]byte
	err = link.Exchange(ctx, c.connectTimeout, func() error {
		_, err := link.Conn().Write(append([]byte{saslStart}, failover.Frame([]byte("NONE"))...))
		if err == nil {
			_, err = io.ReadFull(link.Conn(), status[:])
		}
		return err
	})
	return err == nil && status[0] == saslBad
}

// saslStream carries the calls that follow authentication. Each Write is one message.
type saslStream struct {
	stream  io.ReadWriter
	session *kerberos.Session
	unread  bytes.Reader
}

func (s *saslStream) Write(message []byte) (n int, err error) {
	frames := [][]byte{message}
	if s.session.Protects() {
		if frames, err = s.session.Wrap(message); err != nil {
			return 0, err
		}
	}
	for _, frame := range frames {
		if _, err := s.stream.Write(failover.Frame(frame)); err != nil {
			return 0, err
		}
	}
	return len(message), nil
}

func (s *saslStream) Read(buffer []byte) (int, error) {
	for s.unread.Len() == 0 {
		frame, err := failover.ReadFrame(s.stream, maxMessage)
		if err == nil && s.session.Protects() {
			frame, err = s.session.Unwrap(frame)
		}
		if err != nil {
			return 0, err
		}
		s.unread.Reset(frame)
	}
	return s.unread.Read(buffer)
}
