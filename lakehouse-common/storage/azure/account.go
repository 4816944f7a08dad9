package azure

import (
	"cmp"
	"net/url"
	"regexp"
	"strings"

	"lakehouse/common/internal/settings"
)

const (
	publicSuffix = "core.windows.net"
	// The emulator's account, which Microsoft publishes and UseDevelopmentStorage=true stands for.
	developmentStorage = "AccountName=devstoreaccount1;BlobEndpoint=http://127.0.0.1:10000/devstoreaccount1;" +
		"AccountKey=Eby8vdM02xNOcqFlqUwJPLlmEtlCDXJ1OUzFT50uSRZ6IFsuFq2UVErCz4I6tq/K1SZFPTOtr/KBHBeksoGMGw=="
)

var microsoftHost = regexp.MustCompile(
	`^[a-z0-9-]+\.(privatelink\.|z\d+\.)?blob\.(core\.(windows\.net|chinacloudapi\.cn|usgovcloudapi\.net)|fabric\.microsoft\.com|storage\.azure\.net)$`)

// account is what one set of properties says about one storage account.
type account struct {
	name string
	// blobHost is where the path says that the account is.
	blobHost string
	// endpoint is nil unless the properties name one.
	endpoint        *url.URL
	key, sas, token string
}

// readAccount takes the host of a path, spelled as storage.Identity spells it.
// Settings that name another account are left out, so that its secrets stay with it.
func readAccount(read *settings.Reader, host string) account {
	name, _, _ := strings.Cut(host, ".")
	a := account{name: name, blobHost: strings.Replace(host, ".dfs.", ".blob.", 1)}
	scoped := func(prefixes ...string) (keys []string) {
		for _, prefix := range prefixes {
			keys = append(keys, prefix+host, prefix+a.blobHost, prefix+name)
		}
		return keys
	}
	a.sas = read.String(scoped("adls.sas-token.", "hadoop.fs.azure.sas.fixed.token.")...)
	a.key = read.String(scoped("hadoop.fs.azure.account.key.")...)
	a.token = read.String("adls.token")
	if a.connect(read, read.String(scoped("adls.connection-string.")...)); !a.isNamed(accountName(read)) {
		return a
	}
	a.connect(read, read.String("adls.connection-string"))
	a.sas = cmp.Or(a.sas, read.String("adls.sas-token"))
	a.key = cmp.Or(a.key, read.String("adls.auth.shared-key.account.key", "adls.account-key"))
	if endpoint := cmp.Or(read.Address("adls.endpoint"), pyIcebergEndpoint(read, name)); endpoint != nil && a.isNamed(accountAt(endpoint.String())) {
		a.endpoint = cmp.Or(a.endpoint, endpoint)
	}
	return a
}

func (a *account) isNamed(name string) bool {
	return name == "" || strings.EqualFold(withoutRoute(name), withoutRoute(a.name))
}

// withoutRoute drops an ending such as -secondary, which names another way to the same account.
func withoutRoute(name string) string {
	name, _, _ = strings.Cut(name, "-")
	return name
}

// accountAt is the account that an address is for, if Microsoft's naming says so. OneLake's does not.
func accountAt(address string) string {
	endpoint, err := url.Parse(address)
	if err != nil {
		return ""
	}
	host := strings.Replace(strings.ToLower(endpoint.Hostname()), ".dfs.", ".blob.", 1)
	if !microsoftHost.MatchString(host) || strings.HasSuffix(host, ".fabric.microsoft.com") {
		return ""
	}
	name, _, _ := strings.Cut(host, ".")
	return name
}

func (a *account) hasCredentials() bool { return a.key+a.sas+a.token != "" }

// accountName is the account that the properties are about, if they say.
func accountName(read *settings.Reader) string {
	connectionString := read.String("adls.connection-string")
	fields := fieldsOf(connectionString)
	return cmp.Or(read.String("adls.auth.shared-key.account.name", "adls.account-name"), fields["accountname"],
		accountAt(cmp.Or(fields["blobendpoint"], connectionString)), accountAt(read.String("adls.endpoint")))
}

func fieldsOf(connectionString string) map[string]string {
	fields := map[string]string{}
	for field := range strings.SplitSeq(connectionString, ";") {
		name, value, _ := strings.Cut(field, "=")
		fields[strings.ToLower(strings.TrimSpace(name))] = strings.TrimSpace(value)
	}
	if strings.EqualFold(fields["usedevelopmentstorage"], "true") {
		return fieldsOf(developmentStorage)
	}
	return fields
}

// connect fills what is still unset from a connection string: the portal's, or Java's, which is an address.
func (a *account) connect(read *settings.Reader, connectionString string) {
	if connectionString == "" {
		return
	}
	fields := fieldsOf(connectionString)
	if strings.HasPrefix(connectionString, "http") {
		address, sas, _ := strings.Cut(connectionString, "?")
		fields = map[string]string{"blobendpoint": address, "sharedaccesssignature": sas}
	}
	address := fields["blobendpoint"]
	if address == "" && fields["endpointsuffix"] != "" {
		address = cmp.Or(fields["defaultendpointsprotocol"], "https") + "://" + a.name + ".blob." + fields["endpointsuffix"]
	}
	endpoint := parseEndpoint(read, "adls.connection-string", address)
	if address+fields["accountkey"]+fields["sharedaccesssignature"] == "" {
		read.Problemf("adls.connection-string has no AccountKey, SharedAccessSignature or BlobEndpoint; copy it whole from the portal")
	}
	// One with a SAS names its account only in its address.
	if endpoint != nil && isMicrosofts(endpoint) && !a.isNamed(strings.Split(endpoint.Hostname(), ".")[0]) || !a.isNamed(fields["accountname"]) {
		return
	}
	a.endpoint, a.key, a.sas = cmp.Or(a.endpoint, endpoint), cmp.Or(a.key, fields["accountkey"]), cmp.Or(a.sas, fields["sharedaccesssignature"])
}

// pyIcebergEndpoint reads an authority: a suffix for the account's name if it starts with a dot, and otherwise a host.
func pyIcebergEndpoint(read *settings.Reader, name string) *url.URL {
	const key = "adls.blob-storage-authority"
	authority, scheme := read.String(key), cmp.Or(read.String("adls.blob-storage-scheme"), "https")+"://"
	switch {
	case authority == "":
		return nil
	case strings.HasPrefix(authority, "."):
		return parseEndpoint(read, key, scheme+url.PathEscape(name)+authority)
	}
	return parseEndpoint(read, key, scheme+authority+"/"+url.PathEscape(name))
}

func parseEndpoint(read *settings.Reader, key, address string) *url.URL {
	alone := settings.NewReader(map[string]string{key: address})
	endpoint := alone.Address(key)
	if err := alone.Err(); err != nil {
		read.Problemf("%w", err)
	}
	if endpoint != nil {
		endpoint.Host = strings.Replace(endpoint.Host, ".dfs.", ".blob.", 1)
	}
	return endpoint
}

func isMicrosofts(endpoint *url.URL) bool {
	return endpoint.Scheme == "https" && microsoftHost.MatchString(endpoint.Host)
}
