// Package secrets encrypts values for the database, with a key that is kept outside it.
package secrets

import (
	"crypto/aes"
	"crypto/cipher"
	"crypto/hkdf"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

const (
	// KeyVariable is the environment variable that can hold the key.
	KeyVariable = "LAKEHOUSE_SECRET_KEY"
	// KeyFile holds the key, in the data directory, when the variable does not.
	KeyFile = "secret.key"

	minKeyLength = 16
	format       = "v1:"
)

// Box seals and opens values with AES-256-GCM.
type Box struct {
	key  string
	path string
}

// NewBox uses key or, if that is empty, the key file in dataDir. The file is
// made only when there is something to seal, so a lost one is not papered over.
func NewBox(key, dataDir string) (*Box, error) {
	key = strings.TrimSpace(key)
	if key != "" && len(key) < minKeyLength {
		return nil, fmt.Errorf("%s is too short; use at least %d random characters, as from `openssl rand -base64 32`", KeyVariable, minKeyLength)
	}
	return &Box{key: key, path: filepath.Join(dataDir, KeyFile)}, nil
}

// Seal encrypts a value. It opens only for the same owner, so it cannot be
// moved to another row of the database.
func (b *Box) Seal(owner string, value []byte) (string, error) {
	key := b.key
	if key == "" {
		var err error
		if key, err = b.ensureKeyFile(); err != nil {
			return "", fmt.Errorf("cannot use the secret key: %w", err)
		}
	}
	aead, err := cipherFor(key)
	if err != nil {
		return "", err
	}
	return format + base64.StdEncoding.EncodeToString(aead.Seal(nil, nil, value, []byte(owner))), nil
}

// Open decrypts a value. It also tries the key file, which may have sealed the
// value before the variable was set.
func (b *Box) Open(owner, sealed string) ([]byte, error) {
	content, err := base64.StdEncoding.DecodeString(strings.TrimPrefix(sealed, format))
	if err != nil {
		return nil, errors.New("the saved secrets are damaged; enter them again")
	}
	fileKey, fileErr := b.readKeyFile()
	for _, key := range []string{b.key, fileKey} {
		if key == "" {
			continue
		}
		aead, err := cipherFor(key)
		if err != nil {
			return nil, err
		}
		if value, err := aead.Open(nil, nil, content, []byte(owner)); err == nil {
			return value, nil
		}
	}
	cause := b.path + " is not the key that encrypted them"
	switch {
	case b.key != "":
		cause = KeyVariable + " is not the key that encrypted them"
	case errors.Is(fileErr, fs.ErrNotExist):
		cause = b.path + " is missing and " + KeyVariable + " is not set"
	case fileErr != nil:
		cause = fileErr.Error()
	}
	return nil, fmt.Errorf("the saved secrets cannot be decrypted: %s; restore the original key, or enter the secrets again", cause)
}

// Fingerprint identifies the key that Seal uses, and does not reveal it. It is
// empty if there is no key yet.
func (b *Box) Fingerprint() (string, error) {
	key := b.key
	if key == "" {
		var err error
		if key, err = b.readKeyFile(); errors.Is(err, fs.ErrNotExist) {
			return "", nil
		} else if err != nil {
			return "", err
		}
	}
	derived, err := hkdf.Key(sha256.New, []byte(key), nil, "lakehouse key fingerprint", 16)
	return base64.StdEncoding.EncodeToString(derived), err
}

func cipherFor(key string) (cipher.AEAD, error) {
	derived, err := hkdf.Key(sha256.New, []byte(key), nil, "lakehouse secrets", 32)
	if err != nil {
		return nil, err
	}
	block, err := aes.NewCipher(derived)
	if err != nil {
		return nil, err
	}
	return cipher.NewGCMWithRandomNonce(block)
}

func (b *Box) readKeyFile() (string, error) {
	content, err := os.ReadFile(b.path)
	if err != nil {
		return "", err
	}
	key := strings.TrimSpace(string(content))
	if len(key) < minKeyLength {
		return "", fmt.Errorf("%s is too short to be a key; restore it from a backup, or delete it to have a new one made", b.path)
	}
	return key, nil
}

// ensureKeyFile links a finished file into place, so that two processes agree
// on one key and a crash cannot leave half of one.
func (b *Box) ensureKeyFile() (string, error) {
	if key, err := b.readKeyFile(); !errors.Is(err, fs.ErrNotExist) {
		return key, err
	}
	draft, err := os.CreateTemp(filepath.Dir(b.path), KeyFile+".*")
	if err != nil {
		return "", err
	}
	defer func() { _ = os.Remove(draft.Name()) }()
	_, err = draft.WriteString(rand.Text() + rand.Text() + "\n")
	if err := errors.Join(err, draft.Sync(), draft.Close()); err != nil {
		return "", err
	}
	err = os.Link(draft.Name(), b.path)
	if err != nil && !errors.Is(err, fs.ErrExist) {
		// Some file systems have no hard links.
		if err := os.Rename(draft.Name(), b.path); err != nil {
			return "", err
		}
	}
	return b.readKeyFile()
}
