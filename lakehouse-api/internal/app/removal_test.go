package app_test

import (
	"context"
	"net"
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gorm.io/gorm"

	"lakehouse/api/internal/app"
	"lakehouse/api/internal/catalogs"
	"lakehouse/api/internal/config"
	"lakehouse/api/internal/database/databasetest"
)

func TestARunningServerFinishesARemovalWhoseReplicaDied(t *testing.T) {
	settings := config.Config{DataDir: t.TempDir(), SecretKey: "the key of every replica"}
	db := databasetest.Open(t, settings.DataDir)
	if db.Shared() {
		settings.Database = databasetest.Address(t, databasetest.URL(t, settings.DataDir))
	}
	survivor, err := app.Open(t.Context(), settings, app.Options{})
	require.NoError(t, err)
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	ctx, stop := context.WithCancel(t.Context())
	served := make(chan error, 1)
	go func() { served <- survivor.Serve(ctx, listener) }()
	defer func() {
		stop()
		assert.NoError(t, <-served)
		assert.NoError(t, survivor.Close())
	}()
	response, err := http.Get("http://" + listener.Addr().String() + "/healthz")
	require.NoError(t, err)
	require.NoError(t, response.Body.Close())

	definition := catalogs.Definition{Name: "prod", Type: "hadoop", Properties: map[string]string{"warehouse": t.TempDir()}}
	_, err = survivor.Catalogs.Create(ctx, definition)
	require.NoError(t, err)
	require.NoError(t, db.Write(ctx, func(tx *gorm.DB) error { return tx.Exec("UPDATE catalogs SET removing = TRUE").Error }))
	require.Eventually(t, func() bool {
		_, err := survivor.Catalogs.Create(ctx, definition)
		return err == nil
	}, time.Minute, 100*time.Millisecond, "its name is free again")
}
