package sparkconf

import (
	"cmp"
	"maps"
	"net"
	"net/url"
	"regexp"
	"slices"
	"strings"
)

var (
	s3aProperties = [][2]string{
		{"endpoint", "s3.endpoint"}, {"endpoint.region", "s3.region"}, {"path.style.access", "s3.path-style-access"},
		{"access.key", "s3.access-key-id"}, {"secret.key", "s3.secret-access-key"}, {"session.token", "s3.session-token"},
		{"assumed.role.arn", "client.assume-role.arn"}, {"assumed.role.external.id", "client.assume-role.external-id"},
		{"assumed.role.session.name", "client.assume-role.session-name"},
	}
	connectorProperties = [][2]string{
		{"fs.oss.endpoint", "oss.endpoint"}, {"fs.oss.accessKeyId", "client.access-key-id"},
		{"fs.oss.accessKeySecret", "client.access-key-secret"}, {"fs.oss.securityToken", "client.security-token"},
		{"fs.gs.project.id", "gcs.project-id"}, {"fs.gs.storage.root.url", "gcs.service.host"},
		{"fs.gs.auth.service.account.json.keyfile", "gcs.credentials-path"},
		{"google.cloud.auth.service.account.json.keyfile", "gcs.credentials-path"},
	}
	// Providers that only say to use the keys that are taken anyway.
	keyProvider  = regexp.MustCompile(`\.(SimpleAWS|TemporaryAWS|AssumedRole)Credentials?Provider$`)
	azureSetting = regexp.MustCompile(`^fs\.azure\.(account\.key|account\.oauth2\.client\.(?:id|secret|endpoint)|sas\.fixed\.token|sas\.[a-z0-9$-]+)` +
		`(?:\.(([a-z0-9]+)\.(?:dfs|blob)\..+))?$`)
	azureTenant = regexp.MustCompile(`^https://[^/]+/([^/]+)/oauth2`)
)

// authority is the bucket, or the Azure account's host, that the warehouse is in.
func (c *conversion) authority() string {
	_, rest, _ := strings.Cut(c.Properties["warehouse"], "://")
	authority, _, _ := strings.Cut(rest, "/")
	return authority[strings.LastIndexByte(authority, '@')+1:]
}

func (c *conversion) takeS3(fileIO string) {
	const prefix = "fs.s3a."
	for _, key := range slices.Sorted(maps.Keys(c.hadoop)) {
		if name, ok := strings.CutPrefix(key, prefix+"bucket."+c.authority()+"."); ok {
			c.override(prefix+name, c.pop(key))
		} else if strings.HasPrefix(key, prefix+"bucket.") {
			c.leaveOut(c.pop(key), otherStore)
		}
	}
	// S3A takes a bare host, and chooses the scheme by another setting.
	secure := !strings.EqualFold(c.pop(prefix+"connection.ssl.enabled").value, "false")
	if endpoint, ok := c.hadoop[prefix+"endpoint"]; ok {
		c.hadoop[prefix+"endpoint"] = withScheme(endpoint, secure)
	}

	// Iceberg's own S3 client reads none of these, so they may be for a different server.
	ownClient := c.Type != "hadoop" && (strings.HasSuffix(fileIO, "S3FileIO") || strings.HasSuffix(fileIO, "ResolvingFileIO") || fileIO == "" && c.Type == "glue")
	own, shared := strings.TrimRight(c.Properties["s3.endpoint"], "/"), strings.TrimRight(c.hadoop[prefix+"endpoint"].value, "/")
	elsewhere := own != shared && (ownClient || own != "" && shared != "")
	for _, names := range s3aProperties {
		if one, ok := c.hadoop[prefix+names[0]]; ok && elsewhere {
			c.pop(prefix + names[0])
			c.leaveOut(one, otherStore)
		} else {
			c.move(prefix+names[0], names[1])
		}
	}
	if provider := c.hadoop[prefix+"aws.credentials.provider"].value; keyProvider.MatchString(provider) {
		c.pop(prefix + "aws.credentials.provider")
	} else if strings.HasSuffix(provider, ".AnonymousAWSCredentialsProvider") && !elsewhere {
		c.pop(prefix + "aws.credentials.provider")
		c.Properties["s3.anonymous"] = "true"
	}
	// With an endpoint the console's default is path style. Spark's is not, except at an IP address.
	_, chosen := c.Properties["s3.path-style-access"]
	if address, err := url.Parse(c.Properties["s3.endpoint"]); !chosen && err == nil && address.Host != "" && net.ParseIP(address.Hostname()) == nil {
		c.Properties["s3.path-style-access"] = "false"
	}
}

func withScheme(endpoint setting, secure bool) setting {
	switch {
	case strings.Contains(endpoint.value, "://") || endpoint.value == endpoint.variable:
	case secure:
		endpoint.value = "https://" + endpoint.value
	default:
		endpoint.value = "http://" + endpoint.value
	}
	return endpoint
}

func (c *conversion) takeOtherStores() {
	secure := !strings.EqualFold(c.pop("fs.oss.connection.secure.enabled").value, "false")
	if endpoint, ok := c.hadoop["fs.oss.endpoint"]; ok {
		c.hadoop["fs.oss.endpoint"] = withScheme(endpoint, secure)
	}
	for _, names := range connectorProperties {
		c.move(names[0], names[1])
	}
	if strings.EqualFold(c.hadoop["fs.gs.auth.type"].value, "UNAUTHENTICATED") {
		c.pop("fs.gs.auth.type")
		c.Properties["gcs.no-auth"] = "true"
	}
	c.takeAzure()
}

// takeAzure keeps a token for every account, but a key or a client for only one: the warehouse's, or else the first.
func (c *conversion) takeAzure() {
	var chosen string
	if account, rest, _ := strings.Cut(c.authority(), "."); strings.HasPrefix(rest, "dfs.") || strings.HasPrefix(rest, "blob.") {
		chosen = account
	}
	keys := slices.Sorted(maps.Keys(c.hadoop))
	// A setting for an account comes before the one for all accounts, which it overrides.
	slices.SortStableFunc(keys, func(a, b string) int { return cmp.Compare(strings.Count(b, "."), strings.Count(a, ".")) })
	for _, key := range keys {
		match := azureSetting.FindStringSubmatch(key)
		if match == nil {
			continue
		}
		name, host, account, one := match[1], match[2], match[3], c.pop(key)
		if strings.HasPrefix(name, "sas.") {
			c.set(strings.TrimSuffix("adls.sas-token."+host, "."), one)
			continue
		}
		if chosen = cmp.Or(chosen, account); account != "" && account != chosen {
			c.leaveOut(one, otherStore)
			continue
		}
		switch name {
		case "account.key":
			c.set("adls.auth.shared-key.account.name", setting{key: one.key, value: chosen})
			c.set("adls.auth.shared-key.account.key", one)
		case "account.oauth2.client.id":
			c.set("adls.client-id", one)
		case "account.oauth2.client.secret":
			c.set("adls.client-secret", one)
		default:
			if tenant := azureTenant.FindStringSubmatch(one.value); tenant != nil {
				one.value = tenant[1]
			}
			c.set("adls.tenant-id", one)
		}
	}
}
