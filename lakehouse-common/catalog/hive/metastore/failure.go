package metastore

import (
	"errors"
	"fmt"
	"regexp"

	"github.com/apache/thrift/lib/go/thrift"
	hms "github.com/beltran/gohive/hive_metastore"

	"lakehouse/common/fault"
	"lakehouse/common/internal/settings"
)

// ErrNotFound means that the metastore answered that there is no such table.
var ErrNotFound = errors.New("not in the metastore")

// Everything comes as a MetaException, so only its text tells the cases apart.
var (
	refusal         = regexp.MustCompile(`(?i)AccessControlException|AuthorizationException|permission denied|access denied|not allowed to|does not have .*privilege`)
	databaseTrouble = regexp.MustCompile(`JDO(Fatal)?DataStoreException|SQL(Non)?Transient|CommunicationsException|Communications link failure|` +
		`Connection is not available|Unable to open a test connection|[Cc]onnection (to \S+ )?refused`)
)

// isAnswer reports whether an error is a whole reply from the server.
func isAnswer(err error) bool {
	if application, ok := errors.AsType[thrift.TApplicationException](err); ok {
		return application.TypeId() == thrift.UNKNOWN_METHOD || application.TypeId() == thrift.INTERNAL_ERROR ||
			application.TypeId() == thrift.MISSING_RESULT
	}
	exception, ok := errors.AsType[thrift.TException](err)
	return ok && exception.TExceptionType() == thrift.TExceptionTypeCompiled
}

func isUnknownMethod(err error) bool {
	application, ok := errors.AsType[thrift.TApplicationException](err)
	return ok && application.TypeId() == thrift.UNKNOWN_METHOD
}

func explain(server string, answer error) error {
	if isUnknownMethod(answer) {
		return fault.New(fault.Other, "check that uri is a Hive Metastore's", "%s does not know a request: %w", server, answer)
	}
	text := answer.Error()
	if exception, ok := answer.(interface{ GetMessage() string }); ok {
		text = exception.GetMessage()
	}
	_, isMissing := errors.AsType[*hms.NoSuchObjectException](answer)
	switch quoted := settings.Quote(text); {
	case databaseTrouble.MatchString(text):
		return fault.New(fault.Busy, "check the metastore's log and its database", "%s cannot use its database: %s", server, quoted)
	case refusal.MatchString(text):
		return fault.New(fault.Denied, "let lakehouse's user read the database and its tables", "%s refused: %s", server, quoted)
	case isMissing:
		return fmt.Errorf("%w: %s", ErrNotFound, quoted)
	default:
		return fault.New(fault.Other, "check the metastore's log", "%s failed: %s", server, quoted)
	}
}
