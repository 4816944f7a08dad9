package secrets

import (
	"strings"

	"lakehouse/common/catalog"
)

// Masked returns properties without their credentials: some engines copy their storage settings into a table or a view.
func Masked(values map[string]string) map[string]string {
	shown := make(map[string]string, len(values))
	for key, value := range values {
		if shown[key] = value; catalog.IsSecret(key) && !namesColumns(key) {
			shown[key] = "********"
		}
	}
	return shown
}

// namesColumns spares settings such as primary-key, and those of a column called token.
func namesColumns(key string) bool {
	key = strings.NewReplacer("_", "-", ".", "-").Replace(strings.ToLower(key))
	for _, part := range []string{"primary-key", "partition-key", "sort-key", "-column-"} {
		if strings.Contains(key, part) {
			return true
		}
	}
	return false
}
