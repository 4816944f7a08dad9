package glue

import (
	"cmp"
	"encoding/json"
	"encoding/xml"
	"fmt"
	"net/http"
	"strings"

	"lakehouse/common/fault"
	"lakehouse/common/internal/awsauth"
	"lakehouse/common/internal/remote"
)

const notFound = "EntityNotFoundException"

// wordsOf reads Glue's JSON, or the XML in which a gateway before it refuses a signature.
func wordsOf(body []byte) (code, message string) {
	var parsed struct {
		Type    string `json:"__type"`
		Message string
		Error   struct{ Code, Message string } `json:"-"`
		Errors  struct {
			Error struct{ Code, Message string }
		} `json:"-"`
	}
	if json.Unmarshal(body, &parsed) != nil {
		_ = xml.Unmarshal(body, &parsed) // a proxy's page says no more than its status
	}
	return cmp.Or(parsed.Type, parsed.Error.Code, parsed.Errors.Error.Code), cmp.Or(parsed.Message, parsed.Error.Message, parsed.Errors.Error.Message)
}

func (c *client) refusal(server remote.Server, action string, response *http.Response, body []byte) error {
	code, message := wordsOf(body)
	status, code := response.StatusCode, server.Quote(awsauth.ErrorCode(response.Header, code))
	kind, advice := fault.Other, "check glue.id, glue.region and glue.endpoint"
	switch signature := c.credentials.AdviceOnSignature(code, message, "glue.region"); {
	case signature != "":
		kind, advice = fault.Unauthenticated, signature
	case remote.IsBusy(status), strings.HasPrefix(code, "Throttl"), code == "OperationTimeoutException", code == "InternalServiceException":
		return server.Busy(status, code).Answered(response, code)
	case strings.Contains(message, "Lake Formation"):
		kind, advice = fault.Denied, "grant DESCRIBE on the databases and their tables in Lake Formation"
	case code == "GlueEncryptionException":
		kind, advice = fault.Denied, "allow kms:Decrypt on the key that the catalog is encrypted with"
	case strings.HasPrefix(code, "AccessDenied"), status == http.StatusForbidden:
		kind, advice = fault.Denied, "check glue.id, and allow glue:GetDatabases, glue:GetTables and glue:GetTable"
	}
	said := strings.TrimRight(fmt.Sprintf("HTTP %d, %s: %s", status, code, server.Quote(message)), ",: ")
	return remote.Fail(kind, advice, "%s refused %s (%s)", server.Name, action, said).Answered(response, code)
}

func isNotFound(err error) bool { return remote.FailureOf(err).Code == notFound }
