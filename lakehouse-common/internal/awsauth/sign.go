package awsauth

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"net/http"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	v4 "github.com/aws/aws-sdk-go-v2/aws/signer/v4"
)

// Keys are credentials that were retrieved.
type Keys = aws.Credentials

// Sign adds a SigV4 signature over the request's headers and body. It is for any service but S3.
func Sign(request *http.Request, body []byte, keys Keys, service, region string) error {
	sum := sha256.Sum256(body)
	hash := hex.EncodeToString(sum[:])
	request.Header.Set("X-Amz-Content-Sha256", hash)
	return v4.NewSigner().SignHTTP(request.Context(), keys, request, hash, service, region, time.Now())
}

// ErrorCode returns the bare name of an error that Amazon's JSON services give in a header or as __type.
func ErrorCode(header http.Header, bodyType string) string {
	code, _, _ := strings.Cut(cmp.Or(header.Get("X-Amzn-Errortype"), bodyType), ":")
	return code[strings.LastIndexByte(code, '#')+1:]
}

// AdviceOnSignature returns the cure if an error means that the signature or its
// keys were refused, and otherwise "". scope names the properties that set the region.
func (c Config) AdviceOnSignature(code, message, scope string) string {
	switch strings.TrimSuffix(code, "Exception") {
	case "UnrecognizedClient", "InvalidClientTokenId":
		return "check " + c.Spelling.ID + " and " + c.Spelling.Token
	case "ExpiredToken":
		return "renew " + c.Spelling.Token + " and its keys"
	case "InvalidSignature", "SignatureDoesNotMatch", "IncompleteSignature", "RequestExpired", "RequestTimeTooSkewed":
		switch {
		case strings.HasPrefix(code, "Request"), strings.Contains(message, "Signature expired"), strings.Contains(message, "not yet current"):
			return "set this machine's clock right, as with NTP"
		case strings.Contains(message, "should be scoped"):
			return "check " + scope
		}
		return "check " + c.Spelling.Secret
	}
	return ""
}
