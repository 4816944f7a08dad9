package azure

import (
	"net/http"
	"testing"

	"lakehouse/common/fault"
	"lakehouse/common/storage/storagetest"
)

func noBlob(w http.ResponseWriter, _ *http.Request) {
	w.Header().Set("X-Ms-Error-Code", "BlobNotFound")
	w.WriteHeader(http.StatusNotFound)
}

// Accounts often have containers of one name, so the wrong one would answer that the file is missing.
func TestOneAccountsEndpointDoesNotAnswerForAnother(t *testing.T) {
	isolate(t)
	for _, properties := range []words{
		{"adls.endpoint": "https://other.blob.core.windows.net", "adls.sas-token": "sig=hunter2"},
		{"adls.endpoint": "https://other.dfs.core.windows.net:443/", "adls.account-key": key},
		{"adls.connection-string": "https://other.blob.core.windows.net", "adls.sas-token": "sig=hunter2"},
	} {
		storagetest.ExpectFault(t, open(t, properties, noBlob), file, fault.Unauthenticated, "no credentials are set for the account acme")
	}
	both := words{"adls.endpoint": "https://other.blob.core.windows.net", "adls.sas-token.acme": "sig=a", "adls.sas-token": "sig=b"}
	expectRead(t, open(t, both, echo), file, "acme.blob.core.windows.net a")
	expectRead(t, open(t, both, echo), "abfss://lake@other.dfs.core.windows.net/key", "other.blob.core.windows.net b")
}

// The portal gives a container's SAS in an address of this form.
func TestAnEndpointWithAContainerIsNoMissingFile(t *testing.T) {
	isolate(t)
	for _, properties := range []words{
		{"adls.connection-string": "https://acme.blob.core.windows.net/lake?sig=hunter2"},
		{"adls.endpoint": "https://acme.dfs.core.windows.net/lake/", "adls.account-key": key},
	} {
		storagetest.ExpectFault(t, open(t, properties, noBlob), file, fault.Misconfigured, "remove the container", "hunter2")
	}
}
