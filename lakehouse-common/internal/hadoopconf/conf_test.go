package hadoopconf_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"lakehouse/common/fault"
	"lakehouse/common/internal/hadoopconf"
	"lakehouse/common/internal/settings"
)

type words = map[string]string

func load(t *testing.T, files, properties words) (hadoopconf.Conf, error) {
	t.Helper()
	folder := t.TempDir()
	for name, content := range files {
		require.NoError(t, os.WriteFile(filepath.Join(folder, name), []byte(content), 0o600))
	}
	t.Setenv("HADOOP_CONF_DIR", folder)
	return hadoopconf.Load(properties, hadoopconf.Hadoop())
}

func site(pairs ...string) string {
	text := "<configuration>"
	for i := 0; i < len(pairs); i += 2 {
		text += "<property><name>" + pairs[i] + "</name><value>" + pairs[i+1] + "</value></property>"
	}
	return text + "</configuration>"
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	clean := "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<?xml-stylesheet href=\"x\"?>\n<!-- Größe -->\n" + site(" key ", "\n a&amp;b\n") + "\n"
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(strings.Replace(clean, "UTF-8", "UTF-16", 1))
	require.NoError(t, err)
	for form, content := range (words{
		"clean": clean, "BOM": "\uFEFF" + clean, "CRLF": strings.ReplaceAll(clean, "\n", "\r\n"), "UTF-16": utf16,
		"Latin-1":    strings.NewReplacer("UTF-8", "ISO-8859-1", "öß", "\xf6\xdf").Replace(clean),
		"attributes": `<configuration><property name="key" value="a&amp;b"/></configuration>`,
		"CDATA":      site("key", "<![CDATA[a&b]]>"),
		"set twice":  site("key", "old", "key", "a&amp;b"),
	}) {
		conf, err := load(t, words{"core-site.xml": content}, nil)
		require.NoError(t, err, form)
		assert.Equal(t, "a&b", conf.Get("key"), form)
	}
}

func TestWhichValueWins(t *testing.T) {
	conf, err := load(t, words{
		"core-site.xml": `<configuration xmlns:xi="http://www.w3.org/2001/XInclude">
			<property><name>fixed</name><value>core</value><final>true</final></property>
			<property><name>loose</name><value>core</value></property>
			<xi:include href="mounts.xml"/><xi:include href="absent.xml"><xi:fallback/></xi:include></configuration>`,
		"mounts.xml":    site("included", "yes"),
		"hdfs-site.xml": site("fixed", "hdfs", "loose", "hdfs", "new.name", "file", "hadoop.rpc.protection", "file"),
	}, words{"hadoop.old.name": "property", "hadoop.rpc.protection": "property", "hadoop.loose": " "})
	require.NoError(t, err)
	assert.Equal(t, []string{"core", "hdfs", "yes", "property", "property"},
		[]string{conf.Get("fixed"), conf.Get("loose"), conf.Get("included"), conf.Get("new.name", "old.name"), conf.Get("hadoop.rpc.protection")})
}

func TestReferences(t *testing.T) {
	t.Setenv("SITE", "east")
	t.Setenv("EMPTY", "")
	t.Setenv("HADOOP_USER_NAME", "ann")
	conf, err := load(t, words{"core-site.xml": site(
		"host.east", "nn1", "nested", "${host.${env.SITE}}:${port}", "loop", "a${loop}${loop}", "unknown", "${nothing}",
		"fallbacks", "${env.EMPTY:-a} ${env.EMPTY-b} ${env.NO_SUCH_VARIABLE-c} ${env:SITE} ${user.name}",
	)}, words{"hadoop.port": "8020", "hadoop.own": "${host.east}", "hadoop.prying": "${env.SITE} ${token}", "token": "hidden"})
	require.NoError(t, err)
	for key, want := range (words{
		"nested": "nn1:8020", "unknown": "${nothing}", "fallbacks": "a  c east ann", "own": "nn1", "prying": "${env.SITE} ${token}",
	}) {
		assert.Equal(t, want, conf.Get(key))
	}
	assert.Contains(t, conf.Get("loop"), "${loop}")
}

func TestBadFiles(t *testing.T) {
	for want, content := range (words{
		"line 2":              "<configuration>\n<property></configuration>",
		"unexpected EOF":      "<configuration><property>",
		"not one <configurat": "fs.defaultFS=hdfs://lake",
		"is not one":          "<html></html>",
		"includes itself":     `<configuration><include href="core-site.xml"/></configuration>`,
		"absent.xml":          `<configuration><include href="absent.xml"/></configuration>`,
	}) {
		_, err := load(t, words{"core-site.xml": content}, nil)
		assert.ErrorContains(t, err, want)
		assert.Equal(t, fault.Misconfigured, fault.KindOf(err))
	}
	_, err := load(t, nil, words{"hadoop-conf-dir": "conf_test.go"})
	assert.ErrorContains(t, err, "not a folder")
}

func TestDurations(t *testing.T) {
	for written, want := range map[string]time.Duration{
		"600": 10 * time.Minute, "600s": 10 * time.Minute, "2 MIN": 2 * time.Minute, "250ms": 250 * time.Millisecond,
		"0": time.Hour, "-1": time.Hour, "99999999999999d": 24 * time.Hour,
	} {
		conf, err := load(t, nil, words{"wait": written})
		require.NoError(t, err)
		problems := settings.NewReader(nil)
		assert.Equal(t, want, conf.Duration(problems, time.Hour, time.Second, "wait"), written)
		assert.NoError(t, problems.Err())
	}
}
