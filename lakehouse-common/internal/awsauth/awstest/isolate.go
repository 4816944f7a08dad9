// Package awstest keeps a test away from the AWS identity of the machine it runs on.
package awstest

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// Isolate hides every AWS variable and file, and turns the instance metadata service off.
func Isolate(t *testing.T) {
	t.Helper()
	for _, variable := range os.Environ() {
		if name, _, _ := strings.Cut(variable, "="); strings.HasPrefix(name, "AWS_") {
			t.Setenv(name, "")
		}
	}
	folder := t.TempDir()
	t.Setenv("AWS_CONFIG_FILE", filepath.Join(folder, "config"))
	t.Setenv("AWS_SHARED_CREDENTIALS_FILE", filepath.Join(folder, "credentials"))
	t.Setenv("AWS_EC2_METADATA_DISABLED", "true")
}
