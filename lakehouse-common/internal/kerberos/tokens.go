package kerberos

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"slices"

	"github.com/jcmturner/gokrb5/v8/crypto"
	"github.com/jcmturner/gokrb5/v8/crypto/etype"
	"github.com/jcmturner/gokrb5/v8/iana/keyusage"
	"github.com/jcmturner/gokrb5/v8/types"
)

// The wrap tokens of RFC 4121, 4.2.6.2. gokrb5 has only those that are neither encrypted nor rotated.
const (
	headerLength = 16
	// tokenOverhead is at least two headers, a confounder and the longest checksum.
	tokenOverhead = 128

	flagFromServer = 1
	flagSealed     = 2
	flagSubkey     = 4
)

var errAltered = errors.New("a protected message was altered, lost or repeated on the way")

type tokens struct {
	cipher         etype.EType
	key            []byte
	flags          byte
	sent, received uint64
}

func newTokens(key, serverSubkey types.EncryptionKey, firstSent, firstReceived uint64) (*tokens, error) {
	t := &tokens{sent: firstSent, received: firstReceived}
	if len(serverSubkey.KeyValue) > 0 {
		key, t.flags = serverSubkey, flagSubkey
	}
	if !slices.Contains(sessionKeyTypes(), key.KeyType) {
		return nil, fmt.Errorf("the session's key is of type %d, and only AES is supported", key.KeyType)
	}
	var err error
	t.key = key.KeyValue
	t.cipher, err = crypto.GetEtype(key.KeyType)
	return t, err
}

func header(flags byte, extra uint16, number uint64) []byte {
	start := binary.BigEndian.AppendUint16([]byte{5, 4, flags, 0xff}, extra)
	return binary.BigEndian.AppendUint64(append(start, 0, 0), number)
}

func (t *tokens) wrap(message []byte, seal bool) ([]byte, error) {
	number := t.sent
	t.sent++
	if seal {
		head := header(t.flags|flagSealed, 0, number)
		_, sealed, err := t.cipher.EncryptMessage(t.key, slices.Concat(message, head), keyusage.GSSAPI_INITIATOR_SEAL)
		return append(head, sealed...), err
	}
	sum, err := t.cipher.GetChecksumHash(t.key, slices.Concat(message, header(t.flags, 0, number)), keyusage.GSSAPI_INITIATOR_SEAL)
	return slices.Concat(header(t.flags, uint16(len(sum)), number), message, sum), err
}

func (t *tokens) unwrap(token []byte, mustBeSealed bool) ([]byte, error) {
	sumLength := t.cipher.GetHMACBitLength() / 8
	if len(token) < headerLength+sumLength {
		return nil, errAltered
	}
	flags, extra, body := token[2], binary.BigEndian.Uint16(token[4:]), token[headerLength:]
	head := header(flags, extra, t.received)
	if !bytes.Equal(token[:6], head[:6]) || !bytes.Equal(token[8:headerLength], head[8:]) ||
		flags&flagFromServer == 0 || mustBeSealed && flags&flagSealed == 0 {
		return nil, errAltered
	}
	number := t.received
	t.received++
	rotation := int(binary.BigEndian.Uint16(token[6:])) % len(body)
	body = slices.Concat(body[rotation:], body[:rotation])
	if flags&flagSealed == 0 {
		message, sum := body[:len(body)-sumLength], body[len(body)-sumLength:]
		if int(extra) != sumLength || !t.cipher.VerifyChecksum(t.key, slices.Concat(message, header(flags, 0, number)), sum, keyusage.GSSAPI_ACCEPTOR_SEAL) {
			return nil, errAltered
		}
		return message, nil
	}
	if len(body) < t.cipher.GetConfounderByteSize()+int(extra)+headerLength+sumLength {
		return nil, errAltered
	}
	plain, err := t.cipher.DecryptMessage(t.key, body, keyusage.GSSAPI_ACCEPTOR_SEAL)
	if err != nil || !bytes.HasSuffix(plain, head) {
		return nil, errAltered
	}
	return plain[:len(plain)-headerLength-int(extra)], nil
}
