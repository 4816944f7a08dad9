package hadoopconf

import (
	"os"
	"os/user"
	"regexp"
	"strings"

	"lakehouse/common/catalog"
)

// maxExpansions ends references that go in circles.
const maxExpansions = 100

// It matches only the innermost of references inside references.
var reference = regexp.MustCompile(`\$\{[^}$ ]+\}`)

// secretInside matches an address with a password or with parameters, and a key.
var secretInside = regexp.MustCompile(`(?s):.*@|[="]|PRIVATE KEY`)

// replace replaces each reference that lookUp knows. As in Hadoop, any other stays as written.
func replace(value string, lookUp func(name string) (string, bool)) string {
	return reference.ReplaceAllStringFunc(value, func(written string) string {
		if found, ok := lookUp(written[len("${") : len(written)-len("}")]); ok {
			return found
		}
		return written
	})
}

// expand replaces references to other settings, but for secrets, which must not find their way into an address or an error.
func (c Conf) expand(value string) string {
	budget := maxExpansions
	for {
		expanded := replace(value, func(name string) (string, bool) {
			found, ok := c.explicit[name]
			if !ok {
				found, ok = c.fromFiles[name]
			}
			budget--
			return found, ok && budget >= 0 && !catalog.IsSecret(name) && !secretInside.MatchString(found)
		})
		if expanded == value {
			return value
		}
		value = expanded
	}
}

// fromProcess answers references to the environment and the user. Only files get these: otherwise
// whoever may edit a catalog could read the server's secrets out of an error.
func fromProcess(name string) (string, bool) {
	if name == "user.name" || name == "system:user.name" {
		return ProcessUser(), true
	}
	variable, ok := strings.CutPrefix(name, "env.")
	if !ok {
		if variable, ok = strings.CutPrefix(name, "env:"); !ok { // Hive's spelling
			return "", false
		}
	}
	variable, fallback, hasFallback := strings.Cut(variable, "-")
	variable, emptyIsUnset := strings.CutSuffix(variable, ":")
	if value, isSet := os.LookupEnv(variable); isSet && (value != "" || !emptyIsUnset) {
		return value, true
	}
	return fallback, hasFallback
}

// ProcessUser is whom Hadoop's clients claim to be without Kerberos.
func ProcessUser() string {
	if name := os.Getenv("HADOOP_USER_NAME"); name != "" {
		return name
	}
	if current, err := user.Current(); err == nil {
		return current.Username[strings.LastIndexByte(current.Username, '\\')+1:]
	}
	return "lakehouse" // as in a container whose user has no name
}
