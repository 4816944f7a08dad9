package hadoopconf

import (
	"cmp"
	"encoding/xml"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"lakehouse/common/fault"
	"lakehouse/common/internal/settings"
)

const maxIncludeDepth = 8

type siteFiles struct {
	values map[string]string
	final  map[string]bool
}

// element is any element of a site file. A property's parts can be children or attributes.
type element struct {
	XMLName        xml.Name
	Name           string    `xml:"name"`
	Value          string    `xml:"value"`
	Final          string    `xml:"final"`
	NameAttribute  string    `xml:"name,attr"`
	ValueAttribute string    `xml:"value,attr"`
	FinalAttribute string    `xml:"final,attr"`
	Href           string    `xml:"href,attr"`
	Children       []element `xml:",any"`
}

func (s *siteFiles) read(path string, depth int) error {
	if depth > maxIncludeDepth {
		return fault.New(fault.Misconfigured, "remove the xi:include that leads back to it", "%s includes itself", path)
	}
	text, err := settings.ReadText(path)
	if err != nil {
		return fault.New(fault.Misconfigured, "check that the user that runs lakehouse can read it", "cannot read Hadoop's settings: %w", err)
	}
	// Bytes of an older encoding are in comments and descriptions; the settings that matter here are ASCII.
	decoder := xml.NewDecoder(strings.NewReader(strings.ToValidUTF8(text, "\uFFFD")))
	decoder.CharsetReader = func(_ string, decoded io.Reader) (io.Reader, error) { return decoded, nil }
	const advice = "mend it, or copy it from the cluster again"
	// An included file can be a bare run of properties.
	for roots := 0; ; roots++ {
		var root element
		err := decoder.Decode(&root)
		switch {
		case errors.Is(err, io.EOF) && roots > 0:
			return nil
		case errors.Is(err, io.EOF), err == nil && depth == 0 && root.XMLName.Local != "configuration":
			return fault.New(fault.Misconfigured, advice, "%s is not one <configuration> element", path)
		case err != nil:
			return fault.New(fault.Misconfigured, advice, "%s: %w", path, err)
		}
		if err := s.take(root, path, depth); err != nil {
			return err
		}
	}
}

func (s *siteFiles) take(e element, path string, depth int) error {
	switch e.XMLName.Local {
	case "property":
		name, value := strings.TrimSpace(cmp.Or(e.Name, e.NameAttribute)), cmp.Or(e.Value, e.ValueAttribute)
		if !s.final[name] && value != "" {
			s.values[name] = replace(value, fromProcess)
			s.final[name] = strings.TrimSpace(cmp.Or(e.Final, e.FinalAttribute)) == "true"
		}
		return nil
	case "include":
		included := strings.TrimPrefix(strings.TrimPrefix(e.Href, "file:"), "//")
		if !filepath.IsAbs(included) {
			included = filepath.Join(filepath.Dir(path), included)
		}
		// Its child, if it has one, is the fallback.
		if _, err := os.Stat(included); !errors.Is(err, fs.ErrNotExist) || len(e.Children) == 0 {
			return s.read(included, depth+1)
		}
	}
	for _, child := range e.Children {
		if err := s.take(child, path, depth); err != nil {
			return err
		}
	}
	return nil
}
