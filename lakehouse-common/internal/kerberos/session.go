package kerberos

import (
	"encoding/binary"
	"errors"
	"fmt"
	"slices"

	"github.com/jcmturner/gofork/encoding/asn1"
	"github.com/jcmturner/gokrb5/v8/asn1tools"
	"github.com/jcmturner/gokrb5/v8/crypto"
	"github.com/jcmturner/gokrb5/v8/gssapi"
	"github.com/jcmturner/gokrb5/v8/iana/chksumtype"
	"github.com/jcmturner/gokrb5/v8/iana/flags"
	"github.com/jcmturner/gokrb5/v8/iana/keyusage"
	"github.com/jcmturner/gokrb5/v8/messages"
	"github.com/jcmturner/gokrb5/v8/spnego"
	"github.com/jcmturner/gokrb5/v8/types"

	"lakehouse/common/fault"
	"lakehouse/common/internal/settings"
)

// Session is the client's side of one connection's GSSAPI mechanism (RFC 4752), with mutual authentication.
type Session struct {
	ticket   ticket
	service  string
	accepted []Protection
	forget   func()

	authenticator types.Authenticator
	tokens        *tokens
	// chosen is zero until the exchange is complete.
	chosen   Protection
	sendable int
}

// Client is the principal that is being authenticated.
func (s *Session) Client() string {
	return s.ticket.client.CName().PrincipalNameString() + "@" + s.ticket.client.Domain()
}

// Complete reports whether the server has proved itself, and a protection has been agreed.
func (s *Session) Complete() bool { return s.chosen != 0 }

// Protection is the layer that was agreed.
func (s *Session) Protection() Protection { return s.chosen }

// Protects reports whether messages must go through Wrap and Unwrap.
func (s *Session) Protects() bool { return s.chosen > Plain }

// Refused returns the error for a server's refusal, and drops the ticket, as the server's key may have changed.
func (s *Session) Refused(server, reason string) error {
	s.forget()
	return fault.New(fault.Unauthenticated, "check that "+s.service+" is its principal, and that the clocks agree",
		"%s refused the Kerberos ticket of %s: %s", server, s.Client(), settings.Quote(reason))
}

// Open returns the first message.
func (s *Session) Open() ([]byte, error) {
	var err error
	if s.authenticator, err = types.NewAuthenticator(s.ticket.client.Domain(), s.ticket.client.CName()); err != nil {
		return nil, err
	}
	// RFC 4121, 4.1.1: the length of the channel bindings, none of them, and the flags.
	const bindings = 16
	checksum := append(binary.LittleEndian.AppendUint32(nil, bindings), make([]byte, bindings)...)
	checksum = binary.LittleEndian.AppendUint32(checksum,
		gssapi.ContextFlagMutual|gssapi.ContextFlagSequence|gssapi.ContextFlagInteg|gssapi.ContextFlagConf)
	s.authenticator.Cksum = types.Checksum{CksumType: chksumtype.GSSAPI, Checksum: checksum}
	request, err := messages.NewAPReq(s.ticket.ticket, s.ticket.key, s.authenticator)
	if err != nil {
		return nil, err
	}
	types.SetFlag(&request.APOptions, flags.APOptionMutualRequired)
	body, err := request.Marshal()
	if err != nil {
		return nil, err
	}
	mechanism, err := asn1.Marshal(gssapi.OIDKRB5.OID())
	return asn1tools.AddASNAppTag(slices.Concat(mechanism, []byte{1, 0}, body), 0), err
}

// Answer returns the response to the server's next challenge.
func (s *Session) Answer(challenge []byte) ([]byte, error) {
	switch {
	case s.tokens == nil:
		return []byte{}, s.verifyServer(challenge)
	case !s.Complete():
		return s.chooseProtection(challenge)
	}
	return nil, errors.New("it goes on after authentication is complete")
}

func (s *Session) verifyServer(challenge []byte) error {
	var token spnego.KRB5Token
	var reply messages.EncAPRepPart
	proved := parses(func() error {
		if err := token.Unmarshal(challenge); err != nil {
			return err
		}
		plain, err := crypto.DecryptEncPart(token.APRep.EncPart, s.ticket.key, keyusage.AP_REP_ENCPART)
		return errors.Join(err, reply.Unmarshal(plain))
	})
	if !proved || reply.CTime.Unix() != s.authenticator.CTime.Unix() || reply.Cusec != s.authenticator.Cusec {
		s.forget()
		return fault.New(fault.Unauthenticated, "check the server's address and principal", "the server did not prove that it is %s", s.service)
	}
	var err error
	s.tokens, err = newTokens(s.ticket.key, reply.Subkey, uint64(s.authenticator.SeqNumber), uint64(uint32(reply.SequenceNumber)))
	return err
}

func (s *Session) chooseProtection(challenge []byte) ([]byte, error) {
	offer, err := s.tokens.unwrap(challenge, false)
	if err != nil {
		return nil, err
	}
	if len(offer) != 4 {
		return nil, fmt.Errorf("its offer of protection has %d bytes", len(offer))
	}
	offered := Protection(offer[0])
	for _, layer := range s.accepted {
		if offered&layer == 0 {
			continue
		}
		s.chosen, s.sendable = layer, max(int(binary.BigEndian.Uint32(offer)&0xffffff)-tokenOverhead, tokenOverhead)
		choice := []byte{byte(layer), 0, 0, 0}
		if s.Protects() {
			choice[2], choice[3] = 0xff, 0xff // The most that the server should wrap at once.
		}
		return s.tokens.wrap(choice, false)
	}
	return nil, fault.New(fault.Unauthenticated, "set hadoop.rpc.protection as it is on the server",
		"%s offers only %s, and the settings ask for %s", s.service, offered, slices.Min(s.accepted))
}

// Wrap protects a message, in as many tokens as the server's buffer calls for.
func (s *Session) Wrap(message []byte) (wrapped [][]byte, err error) {
	for part := range slices.Chunk(message, s.sendable) {
		token, err := s.tokens.wrap(part, s.chosen == Encrypted)
		if err != nil {
			return nil, err
		}
		wrapped = append(wrapped, token)
	}
	return wrapped, nil
}

// Unwrap checks a token of the server's and returns what it holds.
func (s *Session) Unwrap(token []byte) ([]byte, error) {
	return s.tokens.unwrap(token, s.chosen == Encrypted)
}
