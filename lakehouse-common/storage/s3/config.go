package s3

import (
	"cmp"
	"net/url"
	"regexp"
	"strings"

	"lakehouse/common/internal/awsauth"
	"lakehouse/common/internal/settings"
)

var ossRegion = regexp.MustCompile(`(?:^|\.)oss-([a-z0-9-]+?)(?:-internal)?\.aliyuncs\.com$`)

// config is where requests go, and as whom.
type config struct {
	// scheme is s3 or oss. It also starts the names of the properties.
	scheme    string
	endpoint  *url.URL
	region    string
	pathStyle bool
	anonymous bool
	auth      awsauth.Config
}

func readS3Config(read *settings.Reader) config {
	c := config{
		scheme:    "s3",
		endpoint:  readEndpoint(read, "s3.endpoint", "hadoop.fs.s3a.endpoint"),
		anonymous: read.Bool(false, "s3.anonymous"),
		auth: awsauth.Read(read, awsauth.Under("s3."), awsauth.Under("client."),
			awsauth.Spelling{ID: "hadoop.fs.s3a.access.key", Secret: "hadoop.fs.s3a.secret.key", Token: "hadoop.fs.s3a.session.token"},
			awsauth.Under("glue.")),
	}
	c.region = cmp.Or(read.String("s3.region", "client.region", "hadoop.fs.s3a.endpoint.region"), c.auth.Region, awsauth.DefaultRegion)
	awsauth.CheckRegion(read, c.region)
	// Few self-hosted servers have a DNS name for each bucket.
	c.pathStyle = readPathStyle(read, c.endpoint != nil && !isAlibaba(c.endpoint))
	return c
}

func readPathStyle(read *settings.Reader, fallback bool) bool {
	virtualHosts := read.Bool(!fallback, "s3.force-virtual-addressing")
	return read.Bool(!virtualHosts, "s3.path-style-access", "hadoop.fs.s3a.path.style.access")
}

// readEndpoint takes a bare host for https where Hadoop and Alibaba write it so.
func readEndpoint(read *settings.Reader, keys ...string) *url.URL {
	for _, key := range keys {
		value := read.String(key)
		if value == "" {
			continue
		}
		if address, err := url.Parse("https://" + value); err == nil && address.User == nil && key != "s3.endpoint" && !strings.Contains(value, "://") {
			return address
		}
		return read.Address(key)
	}
	return nil
}

func isAlibaba(endpoint *url.URL) bool {
	return strings.HasSuffix(endpoint.Hostname(), ".aliyuncs.com")
}

// ossSpellings are Iceberg's, Hadoop's and PyIceberg's, which reads oss:// with its S3 settings.
func ossSpellings() []awsauth.Spelling {
	return []awsauth.Spelling{
		{ID: "oss.access-key-id", Secret: "oss.access-key-secret", Token: "oss.security-token"},
		{ID: "client.access-key-id", Secret: "client.access-key-secret", Token: "client.security-token"},
		{ID: "fs.oss.accessKeyId", Secret: "fs.oss.accessKeySecret", Token: "fs.oss.securityToken"},
		{ID: "hadoop.fs.oss.accessKeyId", Secret: "hadoop.fs.oss.accessKeySecret", Token: "hadoop.fs.oss.securityToken"},
		awsauth.Under("s3."), awsauth.Under("client."),
	}
}

// readOSSConfig takes nothing from the machine, whose AWS credentials are not Alibaba's.
func readOSSConfig(read *settings.Reader) config {
	c := config{
		scheme:    "oss",
		endpoint:  readEndpoint(read, "oss.endpoint", "fs.oss.endpoint", "hadoop.fs.oss.endpoint", "s3.endpoint"),
		anonymous: read.Bool(false, "oss.anonymous"),
		pathStyle: read.Bool(false, "oss.path-style-access"),
	}
	c.auth.Spelling = ossSpellings()[1]
	for _, spelling := range ossSpellings() {
		if keys := awsauth.ReadKeys(read, spelling); keys.HasKeys() {
			c.auth.Keys, c.auth.Spelling = keys, spelling
			break
		}
	}
	c.region = read.String("oss.region", "fs.oss.region", "hadoop.fs.oss.region")
	if c.endpoint != nil {
		if match := ossRegion.FindStringSubmatch(c.endpoint.Hostname()); match != nil {
			c.region = cmp.Or(c.region, match[1])
		}
	}
	c.region = cmp.Or(c.region, read.String("s3.region", "client.region"), awsauth.DefaultRegion)
	awsauth.CheckRegion(read, c.region)
	return c
}

// withVended returns the configuration for keys that a catalog vended, or false
// if it vended none. A vended endpoint is used only with vended keys, and only
// if the user named none: the catalog may know its store by an internal name.
func (c config) withVended(vended map[string]string) (config, bool, error) {
	spellings := []awsauth.Spelling{awsauth.Under("s3."), awsauth.Under("client.")}
	if c.scheme == "oss" {
		spellings = ossSpellings()
	}
	read := settings.NewReader(vended)
	for _, spelling := range spellings {
		keys := awsauth.ReadKeys(read, spelling)
		if !keys.HasKeys() {
			continue
		}
		c.auth, c.anonymous = awsauth.Config{Keys: keys, Spelling: spelling}, false
		c.region = cmp.Or(read.String("s3.region", "client.region"), c.region)
		awsauth.CheckRegion(read, c.region)
		switch {
		case c.endpoint != nil:
		case c.scheme == "oss":
			theirs := readOSSConfig(read)
			c.endpoint, c.region = theirs.endpoint, theirs.region
		default:
			c.endpoint = read.Address("s3.endpoint")
			c.pathStyle = readPathStyle(read, c.pathStyle || c.endpoint != nil && !isAlibaba(c.endpoint))
		}
		return c, true, read.Err()
	}
	return c, false, nil
}
