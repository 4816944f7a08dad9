package sparkconf

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/kballard/go-shellquote"
)

var (
	// A catalog's properties that matter only to an engine, or only to writing. Any other is kept.
	engineProperty = regexp.MustCompile(`^(io-impl|io\.manifest\..*|cache[.-].*|(table|view)-(default|override)\..*|lock[.-].*|clients|client[.-]pool.*|` +
		`default-namespace|use-nullable-query-schema|.*metrics-report.*|client\.factory|glue\.skip-.*|` +
		`s3\.(multipart\..*|write\..*|delete.*|staging-dir|acl|checksum-enabled|preload-client-enabled)|oss\.staging-dir|http-client\.type)$`)
	classProperty = regexp.MustCompile(`^(client\.credentials-provider.*|client\.factory-impl|s3\.client-factory-impl|adls\.token-credential-provider.*)$`)
	// Hadoop's settings that the HDFS and metastore drivers read under their own names.
	clusterSetting = regexp.MustCompile(`^(dfs\..*|fs\.defaultFS|fs\.default\.name|fs\.viewfs\.mounttable\..*|ipc\.client\..*|` +
		`hadoop\.security\.authentication|hadoop\.rpc\.protection)$`)
	isSwitch     = regexp.MustCompile(`(path-style-access|enabled|anonymous|no-auth)$`)
	classSetting = regexp.MustCompile(`credentials?\.provider|provider\.path$|client\.factory\.class$`)
)

// conversion turns one catalog's settings into properties.
type conversion struct {
	ImportedCatalog
	// hadoop holds what is not yet dealt with, by Hadoop's names.
	hadoop map[string]setting
}

func convert(name, kind string, own, all map[string]setting) ImportedCatalog {
	c := &conversion{ImportedCatalog: ImportedCatalog{Name: name, Type: kind, Properties: map[string]string{}}, hadoop: under(all, "spark.hadoop.")}
	for key, one := range under(all, "spark.hive.") {
		c.override("hive."+key, one)
	}
	for _, key := range slices.Sorted(maps.Keys(own)) {
		c.takeOwn(key, own[key])
	}
	if kind == "sql" {
		// The name in the form can then be changed without losing the tables.
		c.Properties["catalog-name"] = name
	}
	c.takeMetastore()
	c.takeS3(own["io-impl"].value)
	c.takeOtherStores()
	c.takeIdentity(all)
	for _, key := range slices.Sorted(maps.Keys(c.hadoop)) {
		switch {
		case clusterSetting.MatchString(key):
			c.move(key, "hadoop."+key)
		case classSetting.MatchString(key):
			c.leaveOut(c.hadoop[key], javaClass)
		default:
			c.leaveOut(c.hadoop[key], engineOnly)
		}
	}
	slices.SortFunc(c.LeftOut, func(a, b LeftOut) int { return cmp.Compare(a.Key, b.Key) })
	return c.ImportedCatalog
}

func (c *conversion) takeOwn(key string, one setting) {
	switch name, isHadoop := strings.CutPrefix(key, "hadoop."); {
	case key == "type", key == "catalog-impl":
	case isHadoop:
		c.override(name, one)
	case engineProperty.MatchString(key):
		c.leaveOut(one, engineOnly)
	case classProperty.MatchString(key):
		c.leaveOut(one, javaClass)
	case key == "client.region" && c.Type != "glue":
		c.set("s3.region", one)
	case key == "rest.sigv4-enabled" && strings.EqualFold(one.value, "true"):
		c.Properties["rest.auth.type"] = "sigv4"
	default:
		c.set(key, one)
	}
}

func (c *conversion) takeMetastore() {
	// A session catalog on EMR reaches Glue through this Hive client.
	if factory := c.hadoop["hive.metastore.client.factory.class"]; c.Type == "hive" && strings.Contains(factory.value, "AWSGlueDataCatalog") {
		c.Type = "glue"
		c.pop("hive.metastore.client.factory.class")
		c.move("hive.metastore.glue.catalogid", "glue.id")
	}
	if c.Type == "hive" {
		c.move("hive.metastore.uris", "uri")
		c.move("hive.metastore.kerberos.principal", "hive.metastore.kerberos.principal")
		c.move("hive.metastore.warehouse.dir", "warehouse")
	}
	for _, key := range slices.Sorted(maps.Keys(c.hadoop)) {
		switch {
		case !strings.HasPrefix(key, "hive.metastore.") || classSetting.MatchString(key):
		case c.Type == "hive":
			c.move(key, "hadoop."+key)
		default:
			c.leaveOut(c.pop(key), otherCatalog)
		}
	}
}

func (c *conversion) takeIdentity(all map[string]setting) {
	for _, names := range [][]string{
		{"kerberos.principal", "spark.kerberos.principal", "spark.yarn.principal"},
		{"kerberos.keytab", "spark.kerberos.keytab", "spark.yarn.keytab"},
		{"hdfs.user", "spark.executorEnv.HADOOP_USER_NAME", "spark.yarn.appMasterEnv.HADOOP_USER_NAME"},
		{"hdfs.proxy-user", proxyUserKey},
	} {
		for _, key := range names[1:] {
			c.set(names[0], all[key])
		}
	}
	for key, one := range under(all, "spark.kerberos.") {
		if key != "principal" && key != "keytab" {
			c.leaveOut(one, engineOnly)
		}
	}
	flags := all["spark.driver.extraJavaOptions"]
	words, _ := shellquote.Split(flags.value) // Flags that cannot be split name no file.
	for _, word := range words {
		if path, ok := strings.CutPrefix(word, "-Djava.security.krb5.conf="); ok {
			c.set("kerberos.krb5-conf", setting{key: flags.key, value: path, variable: blank.FindString(path)})
		}
	}
}

// set gives a property its value, unless an earlier setting has.
func (c *conversion) set(property string, one setting) {
	if lower := strings.ToLower(one.value); (lower == "true" || lower == "false") && isSwitch.MatchString(property) {
		one.value = lower
	}
	earlier, taken := c.Properties[property]
	switch {
	case one.value == "":
		return
	case taken && earlier != one.value:
		c.leaveOut(one, overridden)
		return
	case strings.ContainsRune(one.value, utf8.RuneError):
		c.leaveOut(one, unreadable)
		return
	case taken:
		return
	}
	if one.variable != "" {
		c.Blanks = append(c.Blanks, Blank{Property: property, Variable: one.variable})
	}
	if one.variable == one.value {
		one.value = ""
	}
	if one.tidied {
		c.Tidied = append(c.Tidied, property)
	}
	c.Properties[property] = one.value
}

func (c *conversion) override(key string, one setting) {
	if earlier, ok := c.hadoop[key]; ok && earlier.value != one.value {
		c.leaveOut(earlier, overridden)
	}
	c.hadoop[key] = one
}

func (c *conversion) pop(key string) setting {
	one := c.hadoop[key]
	delete(c.hadoop, key)
	return one
}

func (c *conversion) move(hadoopKey, property string) { c.set(property, c.pop(hadoopKey)) }

func (c *conversion) leaveOut(one setting, reason string) {
	c.LeftOut = append(c.LeftOut, LeftOut{Key: one.key, Reason: reason})
}
