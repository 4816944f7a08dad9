package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"lakehouse/api/internal/config"
	"lakehouse/api/internal/database"
	"lakehouse/api/internal/secrets"
)

func newMigrateCommand() *cobra.Command {
	var flags config.Flags
	var to string
	command := &cobra.Command{
		Use:   "migrate --to postgres://USER@HOST/DATABASE",
		Short: "Move an SQLite installation to PostgreSQL",
		Long: "Copy the whole SQLite database in the data directory to an empty PostgreSQL database, and check the copy.\n\n" +
			"Stop the server first. The source is only read, and a failure leaves the target empty.\n" +
			"The password may be in the address or in PGPASSWORD.",
		Args: noArguments,
		RunE: func(command *cobra.Command, _ []string) error { return migrate(command, flags, to) },
	}
	addFileFlags(command, &flags)
	command.Flags().StringVar(&to, "to", "", "move to the PostgreSQL database at this `URL`")
	return command
}

func migrate(command *cobra.Command, flags config.Flags, to string) error {
	ctx, out := command.Context(), command.OutOrStdout()
	target, err := database.ParseAddress(to)
	if err != nil {
		return usageError{fmt.Errorf("--to: %w", err)}
	}
	settings, err := loadConfig(flags)
	if err != nil {
		return err
	}
	var tables, rows int64
	err = database.Move(ctx, settings.DataDir, target, func(moved database.Moved) {
		tables, rows = tables+1, rows+moved.Rows
		fmt.Fprintf(command.ErrOrStderr(), "%s: %d rows\n", moved.Table, moved.Rows)
	})
	if err != nil && ctx.Err() != nil {
		return errors.New("interrupted; nothing was moved")
	} else if err != nil {
		return err
	}
	fmt.Fprintf(out, "Moved %d rows of %d tables to %s. Their counts and checksums match.\n", rows, tables, target)
	fmt.Fprintf(out, "Start the server with that address in LAKEHOUSE_DATABASE. %s is unchanged, and no longer needed.\n",
		filepath.Join(settings.DataDir, database.FileName))
	fmt.Fprintln(out, secretKeyAdvice(settings))
	return nil
}

func secretKeyAdvice(settings config.Config) string {
	file := filepath.Join(settings.DataDir, secrets.KeyFile)
	_, err := os.Stat(file)
	switch hasFile := !errors.Is(err, os.ErrNotExist); {
	case hasFile && settings.SecretKey != "":
		return fmt.Sprintf("Give every replica the same %s as now, and a copy of %s in its data directory: either may have encrypted a catalog's secrets.", secrets.KeyVariable, file)
	case hasFile:
		return fmt.Sprintf("Keep %s, which decrypts the catalogs' secrets: set %s to its contents on every replica.", file, secrets.KeyVariable)
	default:
		return fmt.Sprintf("Set %s to the same value on every replica: the one that the server had, or if it had none, one from `openssl rand -base64 32`.", secrets.KeyVariable)
	}
}
