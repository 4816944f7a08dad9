package main

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"lakehouse/api/internal/report"
	"lakehouse/common/cost"
	"lakehouse/common/inventory"
	"lakehouse/common/storage"
	"lakehouse/common/storage/local"
)

type inspectFlags struct {
	maps            []string
	asJSON          bool
	price, currency string
}

func newInspectCommand() *cobra.Command {
	var flags inspectFlags
	command := &cobra.Command{
		Use:   "inspect LOCATION",
		Short: "Report on one table, with no server and no database",
		Long: `Report on one table, with no server and no database.

LOCATION is a table's folder or one of its metadata files, on disk or on S3.
For S3, set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, and as needed
AWS_SESSION_TOKEN, AWS_REGION and AWS_ENDPOINT_URL.`,
		Example: `  lakehouse inspect warehouse/db/orders
  lakehouse inspect copy/orders --map s3://lake/db/orders=copy/orders --json`,
		Args: func(_ *cobra.Command, arguments []string) error {
			if len(arguments) != 1 || arguments[0] == "" {
				return errors.New("inspect takes one LOCATION: a table's folder or a metadata file")
			}
			return nil
		},
		RunE: func(command *cobra.Command, arguments []string) error { return inspect(command, arguments[0], flags) },
	}
	command.Flags().StringArrayVar(&flags.maps, "map", nil, "read paths that begin with FROM under TO instead, as `FROM=TO` (repeatable)")
	command.Flags().BoolVar(&flags.asJSON, "json", false, "print the summary as JSON")
	command.Flags().StringVar(&flags.price, "price", cost.DefaultPrice, "the price of a GiB-month")
	command.Flags().StringVar(&flags.currency, "currency", "USD", "the price's currency")
	return command
}

func inspect(command *cobra.Command, location string, flags inspectFlags) error {
	price, err := cost.ParsePrice(flags.price)
	if err != nil {
		return usageError{fmt.Errorf("--price: %w", err)}
	}
	prefixes := map[string]string{}
	for _, rule := range flags.maps {
		from, to, _ := strings.Cut(rule, "=")
		if from == "" || to == "" {
			return usageError{fmt.Errorf("--map %q is not FROM=TO, such as s3://lake/db/orders=copy/orders", rule)}
		}
		prefixes[from] = absolute(to)
	}
	source := inventory.Source{PathMap: storage.NewPathMap(prefixes)}
	location = source.PathMap.Resolve(absolute(location))
	if source.Store, err = inspectStore(command.Context(), location); err != nil {
		return err
	}
	found, err := report.Read(command.Context(), source, location, time.Now())
	if err != nil {
		return err
	}
	if !flags.asJSON {
		return found.WriteText(command.OutOrStdout(), cost.Terms{Currency: flags.currency, Price: price})
	}
	encoder := json.NewEncoder(command.OutOrStdout())
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	return encoder.Encode(found.Summary)
}

// absolute keeps a path that the user typed from matching a table's own relative prefixes.
func absolute(path string) string {
	if storage.Scheme(path) != "file" {
		return path
	}
	if full, err := filepath.Abs(storage.Identity(path)); err == nil {
		return full
	}
	return path
}

// inspectStore leaves S3 out unless it has keys, so that a local copy of an S3
// table gives a report that says to map it, rather than an error.
func inspectStore(ctx context.Context, location string) (storage.Store, error) {
	properties := s3FromEnvironment()
	if properties["s3.access-key-id"] != "" {
		return openStore(ctx, properties)
	}
	if storage.Scheme(location) == "s3" {
		return nil, errors.New("to read from S3, set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, and AWS_ENDPOINT_URL unless it is Amazon's")
	}
	return storage.ByScheme{"file": local.New()}, nil
}

func s3FromEnvironment() map[string]string {
	properties := map[string]string{}
	for property, value := range map[string]string{
		"s3.access-key-id":     os.Getenv("AWS_ACCESS_KEY_ID"),
		"s3.secret-access-key": os.Getenv("AWS_SECRET_ACCESS_KEY"),
		"s3.session-token":     os.Getenv("AWS_SESSION_TOKEN"),
		"s3.region":            cmp.Or(os.Getenv("AWS_REGION"), os.Getenv("AWS_DEFAULT_REGION")),
		"s3.endpoint":          cmp.Or(os.Getenv("AWS_ENDPOINT_URL_S3"), os.Getenv("AWS_ENDPOINT_URL")),
	} {
		if value != "" {
			properties[property] = value
		}
	}
	return properties
}
