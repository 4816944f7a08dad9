package awsauth_test

import (
	"net/http"
	"os"
	"testing"

	"github.com/stretchr/testify/require"

	"lakehouse/common/internal/awsauth/awstest"
)

func TestCredentialsThatAppearLaterAreFound(t *testing.T) {
	awstest.Isolate(t)
	machine := provider(t, nil)
	_, err := machine.Retrieve(t.Context())
	require.ErrorContains(t, err, "no AWS credentials are set")
	write(t, os.Getenv("AWS_SHARED_CREDENTIALS_FILE"), "[default]\naws_access_key_id = late\naws_secret_access_key = s\n")
	expectKey(t, machine, "late")
}

func TestARoleIsNotAssumedWhereARedirectLeads(t *testing.T) {
	awstest.Isolate(t)
	elsewhere := serve(t, func(http.ResponseWriter, *http.Request) { t.Error("the redirect was followed") })
	_, err := provider(t, words{
		"s3.access-key-id": "user", "s3.secret-access-key": "s", "s3.session-token": "t", "s3.role-arn": "role",
		"sts.endpoint": serve(t, http.RedirectHandler(elsewhere, http.StatusTemporaryRedirect).ServeHTTP),
	}).Retrieve(t.Context())
	require.ErrorContains(t, err, "cannot assume the role")
}
