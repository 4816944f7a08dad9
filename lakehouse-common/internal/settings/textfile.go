package settings

import (
	"fmt"
	"os"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const maxFileSize = 16 << 20

// ReadFile reads a small file that a setting names. A pipe or a device, which might never end, is refused.
func ReadFile(path string) ([]byte, error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, err
	}
	if !info.Mode().IsRegular() || info.Size() > maxFileSize {
		return nil, fmt.Errorf("%s is not a regular file of at most %d MiB", path, maxFileSize>>20)
	}
	return os.ReadFile(path)
}

// ReadText is ReadFile for text, which may be in UTF-16 or start with a byte order mark.
func ReadText(path string) (string, error) {
	content, err := ReadFile(path)
	if err != nil {
		return "", err
	}
	content, _, err = transform.Bytes(unicode.BOMOverride(encoding.Nop.NewDecoder()), content)
	return string(content), err
}
