package main

import (
	"context"
	"fmt"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"lakehouse/api/internal/access"
	"lakehouse/api/internal/config"
	"lakehouse/api/internal/database"
)

func newResetPasswordCommand() *cobra.Command {
	var flags config.Flags
	command := &cobra.Command{
		Use:   "reset-password",
		Short: "Give admin a new password",
		Long:  "Give admin the password in " + adminPasswordVariable + ", or else a random one, and end its sessions.",
		Args:  noArguments,
		RunE:  func(command *cobra.Command, _ []string) error { return resetPassword(command, flags) },
	}
	addConfigFlags(command, &flags)
	return command
}

func resetPassword(command *cobra.Command, flags config.Flags) error {
	ctx := command.Context()
	settings, err := loadConfig(flags)
	if err != nil {
		return err
	}
	if err := checkInstalled(ctx, settings); err != nil {
		return err
	}
	db, err := settings.OpenDatabase(ctx)
	if err != nil {
		return err
	}
	defer func() { _ = db.Close() }()
	users, err := access.Open(ctx, db)
	if err != nil {
		return err
	}
	chosen := os.Getenv(adminPasswordVariable)
	password, err := users.ResetPassword(ctx, access.AdminName, chosen)
	switch {
	case err != nil:
		return err
	case chosen != "":
		fmt.Fprintf(command.OutOrStdout(), "The password of %s is now the one in %s.\n", access.AdminName, adminPasswordVariable)
	default:
		printSignIn(command, password)
	}
	return nil
}

// checkInstalled keeps a mistyped place from being given a new, empty installation.
func checkInstalled(ctx context.Context, settings config.Config) error {
	if settings.Database == nil {
		if _, err := os.Stat(filepath.Join(settings.DataDir, database.FileName)); err != nil {
			return fmt.Errorf("%w; give the server's data directory with --data-dir, or its PostgreSQL database with --database", err)
		}
		return nil
	}
	installed, err := settings.Database.HasTables(ctx)
	if err == nil && !installed {
		err = fmt.Errorf("no server has used %s; give the server's database with --database", settings.Database)
	}
	return err
}
