package kerberos

import (
	"slices"
	"testing"

	"github.com/jcmturner/gokrb5/v8/iana/etypeID"
	"github.com/jcmturner/gokrb5/v8/iana/keyusage"
	"github.com/jcmturner/gokrb5/v8/types"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestOnlyTheServersOwnTokensAreTaken(t *testing.T) {
	receiver := func() *tokens {
		made, err := newTokens(types.EncryptionKey{KeyType: etypeID.AES128_CTS_HMAC_SHA1_96, KeyValue: make([]byte, 16)}, types.EncryptionKey{}, 7, 7)
		require.NoError(t, err)
		return made
	}
	server, message := receiver(), []byte("rows")
	head := header(flagFromServer|flagSealed, 0, 7)
	_, body, err := server.cipher.EncryptMessage(server.key, slices.Concat(message, head), keyusage.GSSAPI_ACCEPTOR_SEAL)
	require.NoError(t, err)
	sum, err := server.cipher.GetChecksumHash(server.key, slices.Concat(message, header(flagFromServer, 0, 7)), keyusage.GSSAPI_ACCEPTOR_SEAL)
	require.NoError(t, err)
	signed := slices.Concat(header(flagFromServer, uint16(len(sum)), 7), message, sum)
	rotated := slices.Concat(head, body[len(body)-28:], body[:len(body)-28])
	rotated[7] = 28
	for _, token := range [][]byte{slices.Concat(head, body), rotated, signed} {
		client := receiver()
		got, err := client.unwrap(token, false)
		require.NoError(t, err)
		assert.Equal(t, message, got)
		_, err = client.unwrap(token, false)
		assert.ErrorIs(t, err, errAltered, "repeated")
		for i := range token {
			_, err = receiver().unwrap(token[:i], false)
			assert.Error(t, err, "cut at %d", i)
			if isRotation := i == 6 || i == 7; !isRotation {
				flipped := slices.Clone(token)
				flipped[i] ^= 1
				_, err = receiver().unwrap(flipped, false)
				assert.Error(t, err, "changed at %d", i)
			}
		}
	}
	_, err = receiver().unwrap(signed, true)
	assert.ErrorIs(t, err, errAltered, "only signed")
	own, err := receiver().wrap(message, true)
	require.NoError(t, err)
	_, err = receiver().unwrap(own, true)
	assert.ErrorIs(t, err, errAltered, "reflected")
}
