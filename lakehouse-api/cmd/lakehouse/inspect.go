package main

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"lakehouse/api/internal/report"
	"lakehouse/common/cost"
	"lakehouse/common/fault"
	"lakehouse/common/inventory"
	"lakehouse/common/storage"
	"lakehouse/common/storage/hdfs"
	"lakehouse/common/storage/limited"
)

type inspectFlags struct {
	maps, properties []string
	asJSON           bool
	price, currency  string
}

func newInspectCommand() *cobra.Command {
	var flags inspectFlags
	command := &cobra.Command{
		Use:   "inspect LOCATION",
		Short: "Report on one table, with no server and no database",
		Long: `Report on one table, with no server and no database.

LOCATION is a table's folder or one of its metadata files, on disk or in any
store that a catalog can use. --property takes a catalog's storage properties.
Without them, credentials come from the environment, as in AWS_ACCESS_KEY_ID,
GOOGLE_APPLICATION_CREDENTIALS and AZURE_CLIENT_SECRET, and the S3 endpoint
from AWS_ENDPOINT_URL. HDFS takes its settings from HADOOP_CONF_DIR, and
Kerberos the ticket that kinit left.`,
		Example: `  lakehouse inspect warehouse/db/orders
  lakehouse inspect copy/orders --map s3://lake/db/orders=copy/orders --json
  lakehouse inspect gs://lake/db/orders --property gcs.credentials-path=key.json`,
		Args: func(_ *cobra.Command, arguments []string) error {
			if len(arguments) != 1 || arguments[0] == "" {
				return errors.New("inspect takes one LOCATION: a table's folder or a metadata file")
			}
			return nil
		},
		RunE: func(command *cobra.Command, arguments []string) error { return inspect(command, arguments[0], flags) },
	}
	command.Flags().StringArrayVar(&flags.maps, "map", nil, "read paths that begin with FROM under TO instead, as `FROM=TO` (repeatable)")
	command.Flags().StringArrayVar(&flags.properties, "property", nil, "set a storage property, as `KEY=VALUE` (repeatable)")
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
	properties, err := readProperties(flags.properties)
	if err != nil {
		return err
	}
	source := inventory.Source{PathMap: storage.NewAliasedPathMap(prefixes, hdfs.Aliases(properties))}
	location = source.PathMap.Resolve(absolute(location))
	paths := slices.AppendSeq([]string{location}, maps.Values(prefixes))
	if source.Store, err = inspectStore(command.Context(), properties, len(flags.properties) > 0, paths); err != nil {
		return err
	}
	defer func() { _ = storage.Close(source.Store) }()
	found, err := report.Read(command.Context(), source, location, time.Now())
	if kind := fault.KindOf(err); kind == fault.Unauthenticated || kind == fault.Misconfigured {
		return fmt.Errorf("%w\nGive properties with --property KEY=VALUE. For S3 you can also set AWS_ACCESS_KEY_ID, AWS_SECRET_ACCESS_KEY and AWS_ENDPOINT_URL", err)
	}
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

func readProperties(pairs []string) (map[string]string, error) {
	properties := map[string]string{"s3.endpoint": cmp.Or(os.Getenv("AWS_ENDPOINT_URL_S3"), os.Getenv("AWS_ENDPOINT_URL"))}
	for _, pair := range pairs {
		key, value, found := strings.Cut(pair, "=")
		if key = strings.TrimSpace(key); !found || key == "" {
			// Not quoted, as it can be a secret.
			return nil, usageError{errors.New("a --property is not KEY=VALUE, such as s3.endpoint=http://minio:9000")}
		}
		properties[key] = value
	}
	return properties, nil
}

// inspectStore leaves out the stores that nothing speaks of, so that a local copy
// of a remote table gives a report that says to map it, rather than an error.
func inspectStore(ctx context.Context, properties map[string]string, wereGiven bool, paths []string) (storage.Store, error) {
	wanted := map[string]bool{"file": true, "s3": os.Getenv("AWS_ACCESS_KEY_ID") != ""}
	for _, path := range paths {
		wanted[storage.Scheme(path)] = true
	}
	stores := openStores(ctx, properties)
	if !wereGiven && storage.Scheme(paths[0]) == "file" {
		maps.DeleteFunc(stores, func(scheme string, _ storage.Store) bool { return !wanted[scheme] })
	}
	return limited.New(stores, properties)
}
