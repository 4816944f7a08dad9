package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/spf13/cobra"

	"lakehouse/api/internal/app"
	"lakehouse/api/internal/config"
	"lakehouse/api/internal/jobs"
)

func newCollectCommand() *cobra.Command {
	var flags config.Flags
	var only string
	command := &cobra.Command{
		Use:   "collect",
		Short: "Sweep the catalogs once, then exit",
		Long: "Sweep the catalogs once, then exit: with status 1 if a catalog or a table could not be read.\n\n" +
			"If a server is running on the same database, it may do the work, which this command then follows.",
		Args: noArguments,
		RunE: func(command *cobra.Command, _ []string) error {
			settings, err := loadConfig(flags)
			if err != nil {
				return err
			}
			return withApp(command, settings, func(opened *app.App) error { return collect(command, opened, only) })
		},
	}
	addConfigFlags(command, &flags)
	command.Flags().StringVar(&only, "catalog", "", "sweep only the catalog with this `NAME`")
	return command
}

func collect(command *cobra.Command, opened *app.App, only string) error {
	ctx := command.Context()
	// A random password is left to serve, as this command's output is often not kept.
	if password := os.Getenv(adminPasswordVariable); password != "" {
		if _, err := opened.Access.EnsureAdmin(ctx, password); err != nil {
			return err
		}
	}
	names, err := opened.CatalogNames(ctx)
	switch {
	case err != nil:
		return err
	case len(names) == 0:
		return errors.New("there is no catalog to collect; list one in a file given with --config, or add one in the console and use the same --data-dir or --database")
	case only != "" && !slices.Contains(names, only):
		return usageError{fmt.Errorf("there is no catalog named %q; the catalogs are %s", only, strings.Join(names, ", "))}
	case only != "":
		names = []string{only}
	}

	var troubled []string
	for _, name := range names {
		job, err := opened.Collect(ctx, name, progressPrinter(command.ErrOrStderr()))
		if ctx.Err() != nil {
			return errors.New("interrupted; the tables that were finished are saved, and the next sweep goes on from there")
		}
		printOutcome(command.OutOrStdout(), command.ErrOrStderr(), name, job.Progress, err)
		if err != nil || job.Progress.Failed > 0 {
			troubled = append(troubled, name)
		}
	}
	if len(troubled) > 0 {
		return fmt.Errorf("not everything was collected from %s", strings.Join(troubled, ", "))
	}
	return nil
}

// progressPrinter writes whole lines, at most one a second, which suits logs as well as terminals.
func progressPrinter(out io.Writer) func(jobs.Job) {
	var printed time.Time
	return func(job jobs.Job) {
		switch {
		case job.RetryAt != nil:
			fmt.Fprintf(out, "%s: attempt %d of %d failed; trying again\n", job.Catalog, job.Attempt, job.MaxAttempts)
		case job.State.Finished() || time.Since(printed) < time.Second:
		case job.Progress.Total == 0:
			fmt.Fprintf(out, "%s: job %d is %s\n", job.Catalog, job.ID, job.State)
			printed = time.Now()
		default:
			fmt.Fprintf(out, "%s: %d of %d tables\n", job.Catalog, job.Progress.Done, job.Progress.Total)
			printed = time.Now()
		}
	}
}

func printOutcome(out, errOut io.Writer, name string, progress jobs.Progress, err error) {
	for _, failure := range progress.Failures {
		fmt.Fprintf(errOut, "%s: %s\n", name, forTerminal(failure.Table+": "+failure.Message))
	}
	if more := progress.Failed - len(progress.Failures); more > 0 {
		fmt.Fprintf(errOut, "%s: and %d more\n", name, more)
	}
	if err != nil {
		fmt.Fprintf(errOut, "%s: %s\n", name, forTerminal(err.Error()))
	}
	if err == nil || progress.Done > 0 {
		fmt.Fprintf(out, "%s: %d of %d tables: %d changed, %d incomplete, %d failed, %d dropped\n",
			name, progress.Done, progress.Total, progress.Changed, progress.Incomplete, progress.Failed, progress.Dropped)
	}
}

// forTerminal keeps a table's name from moving the cursor or forging a line.
func forTerminal(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) {
			return ' '
		}
		return r
	}, text)
}
