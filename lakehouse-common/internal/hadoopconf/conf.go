// Package hadoopconf gathers Hadoop's and Hive's settings from their site files and a catalog's properties.
package hadoopconf

import (
	"cmp"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"lakehouse/common/fault"
	"lakehouse/common/internal/settings"
)

// Conf is a set of settings whose ${references} are expanded as they are read.
type Conf struct {
	fromFiles map[string]string
	// explicit holds the catalog's own properties, which win even over a file's final ones.
	explicit map[string]string
}

// Folder is a kind of settings folder.
type Folder struct {
	property, variable string
	files              []string
}

// Hadoop is the folder of core-site.xml and hdfs-site.xml.
func Hadoop() Folder {
	return Folder{"hadoop-conf-dir", "HADOOP_CONF_DIR", []string{"core-site.xml", "hdfs-site.xml"}}
}

// Hive is the folder of hive-site.xml, and of the file that replaces it beside a standalone metastore.
func Hive() Folder {
	return Folder{"hive-conf-dir", "HIVE_CONF_DIR", []string{"hive-site.xml", "metastore-site.xml"}}
}

// WithFilesOf returns a folder in which the other's files are looked for too.
func (f Folder) WithFilesOf(other Folder) Folder {
	f.files = slices.Concat(f.files, other.files)
	return f
}

// Load reads the folders, of which later ones win, and puts the properties on top.
func Load(properties map[string]string, folders ...Folder) (Conf, error) {
	files := siteFiles{values: map[string]string{}, final: map[string]bool{}}
	for _, folder := range folders {
		if err := folder.readInto(&files, properties); err != nil {
			return Conf{}, err
		}
	}
	conf := Conf{fromFiles: files.values, explicit: map[string]string{}}
	for key, value := range properties {
		if strings.TrimSpace(value) != "" {
			conf.explicit[key] = value
		}
	}
	// Spark's spelling. Some of Hadoop's own keys start with "hadoop." too, so the whole key stays as well.
	for key, value := range maps.Clone(conf.explicit) {
		if inner, ok := strings.CutPrefix(key, "hadoop."); ok {
			conf.explicit[inner] = value
		}
	}
	return conf, nil
}

func (f Folder) readInto(files *siteFiles, properties map[string]string) error {
	named := strings.TrimSpace(properties[f.property])
	folder := cmp.Or(named, strings.TrimSpace(os.Getenv(f.variable)))
	if folder == "" {
		return nil
	}
	setting := f.variable
	if named != "" {
		setting = f.property
	}
	advice := "set " + setting + " to the folder that holds " + f.files[0]
	if info, err := os.Stat(folder); err == nil && !info.IsDir() {
		return fault.New(fault.Misconfigured, advice, "%s is %s, which is not a folder", setting, folder)
	}
	found := false
	for _, name := range f.files {
		path := filepath.Join(folder, name)
		if _, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) {
			continue
		}
		found = true
		if err := files.read(path, 0); err != nil {
			return err
		}
	}
	// A variable is shared by every catalog, and may be left over from other software.
	if !found && named != "" {
		return fault.New(fault.Misconfigured, advice, "there is no %s in %s", strings.Join(f.files, " or "), folder)
	}
	return nil
}

// Lookup returns the first of several spellings that is set, and its value. Any
// spelling among the properties wins over all those in files.
func (c Conf) Lookup(keys ...string) (key, value string) {
	for _, layer := range []map[string]string{c.explicit, c.fromFiles} {
		for _, key := range keys {
			if strings.TrimSpace(layer[key]) != "" {
				return key, strings.TrimSpace(c.expand(layer[key]))
			}
		}
	}
	return "", ""
}

// Get returns the value that Lookup finds.
func (c Conf) Get(keys ...string) string {
	_, value := c.Lookup(keys...)
	return value
}

// Bool reads true or false, and notes anything else as a problem.
func (c Conf) Bool(problems *settings.Reader, keys ...string) bool {
	key, value := c.Lookup(keys...)
	if key != "" && !strings.EqualFold(value, "true") && !strings.EqualFold(value, "false") {
		problems.Problemf("%s is %q; use true or false", key, value)
	}
	return strings.EqualFold(value, "true")
}

// List splits a value at commas and white space.
func (c Conf) List(keys ...string) []string {
	return strings.Fields(strings.ReplaceAll(c.Get(keys...), ",", " "))
}

// Under returns the rest of each key that has the prefix, in order.
func (c Conf) Under(prefix string) []string {
	var rests []string
	for _, layer := range []map[string]string{c.explicit, c.fromFiles} {
		for key := range layer {
			if rest, ok := strings.CutPrefix(key, prefix); ok {
				rests = append(rests, rest)
			}
		}
	}
	slices.Sort(rests)
	return slices.Compact(rests)
}
