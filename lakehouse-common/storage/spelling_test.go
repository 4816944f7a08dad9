package storage_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"lakehouse/common/storage"
)

// The store reads both from one place.
func TestAnAzureAccountsBareNameIsItsPublicHost(t *testing.T) {
	require.Equal(t, "abfss://c@acme.dfs.core.windows.net/k", storage.Identity("abfs://c@Acme/k"))
}
