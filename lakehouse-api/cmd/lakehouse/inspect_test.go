package main

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"lakehouse/common/inventory"
	"lakehouse/common/sharedtables"
	"lakehouse/common/tablegen"
)

func runInspect(t *testing.T, arguments ...string) (status int, stdout, stderr string) {
	// No credentials of the machine's may turn a test into a request to a cloud.
	for _, variable := range os.Environ() {
		if name, _, _ := strings.Cut(variable, "="); regexp.MustCompile(`^(AWS|AZURE|GOOGLE)_`).MatchString(name) {
			t.Setenv(name, "")
		}
	}
	none := t.TempDir()
	for _, name := range []string{"HOME", "AWS_CONFIG_FILE", "AWS_SHARED_CREDENTIALS_FILE"} {
		t.Setenv(name, none+"/none")
	}
	t.Setenv("AWS_EC2_METADATA_DISABLED", "true")
	var out, errs bytes.Buffer
	status = run(t.Context(), append([]string{"inspect"}, arguments...), &out, &errs)
	return status, out.String(), errs.String()
}

func inspectJSON(t *testing.T, arguments ...string) (summary inventory.Summary) {
	status, stdout, stderr := runInspect(t, append(arguments, "--json")...)
	require.Zero(t, status, stderr)
	require.NoError(t, json.Unmarshal([]byte(stdout), &summary))
	return summary
}

func TestInspectGivesThePublicTablesExpectedValues(t *testing.T) {
	for _, public := range sharedtables.All(t) {
		var maps []string
		for _, prefix := range public.Prefixes {
			maps = append(maps, "--map", prefix+"="+public.Folder+"/")
		}
		for _, location := range []string{public.Metadata, public.TableDir} {
			got := inspectJSON(t, append(maps, location)...)
			require.Equal(t, public.Expected, sharedtables.FiguresOf(got), location)
			require.Equal(t, public.Expected.UnreadableSnapshots > 0, len(got.Warnings) > 0, location)
			require.Nil(t, got.Bytes.Orphan)
		}
		status, text, _ := runInspect(t, append(maps, public.Metadata)...)
		require.Zero(t, status)
		require.Contains(t, text, "Bytes by class")
	}
}

func reportedTable(t *testing.T) *tablegen.Table {
	at := time.Date(2026, 4, 1, 9, 30, 0, 0, time.UTC)
	table, err := tablegen.Create(at, tablegen.Options{Location: filepath.Join(t.TempDir(), "orders"), Partitioning: []tablegen.PartitionField{{Column: "part"}}})
	require.NoError(t, err)
	first, err := table.Commit(tablegen.Commit{
		At: at, Summary: map[string]string{"engine-name": "spark", "app-name": "load\x1b[2J"},
		Add: []tablegen.File{{Partition: []any{"北京"}, Size: 300 << 30, Records: 1500}, {Partition: []any{"eu"}, Size: 50 << 30, Records: 1}},
	})
	require.NoError(t, err)
	require.NoError(t, table.SetTag(at, "audit", first.ID))
	_, err = table.Commit(tablegen.Commit{
		At: at.Add(time.Hour), Summary: map[string]string{"flink.job-id": "1"},
		Add: []tablegen.File{{Partition: []any{"eu"}, Size: 50 << 30, Records: 1}}, Remove: []string{first.Added[1].Path},
	})
	require.NoError(t, err)
	return table
}

func TestInspectWritesAReport(t *testing.T) {
	status, text, _ := runInspect(t, reportedTable(t).Location(), "--price", "10", "--currency", "EUR")
	require.Zero(t, status)
	require.NotContains(t, text, "\x1b")
	require.Contains(t, text, "\n  part=北京  300 GiB   3,000.00  300 GiB           1    1,500\n  part=eu    100 GiB   1,000.00   50 GiB           1        1\n")
	for _, line := range []string{
		"orders: 400 GiB, 4,000.00 EUR a month",
		"2 data files and 0 delete files; 1,501 records before deletes",
		"pinned 50 GiB 500.00 ██·············· 12%",
		`load\x1b[2J (spark) 350 GiB 3,500.00`,
		"2026-04-01 10:30 overwrite +50 GiB -50 GiB Flink job on orders current",
		`2026-04-01 09:30 append +350 GiB load\x1b[2J (spark) tag audit`,
	} {
		require.Contains(t, strings.Join(strings.Fields(text), " "), line)
	}
}

func TestInspectMarksANewerFormatAndADanglingRefIncomplete(t *testing.T) {
	path := reportedTable(t).Version().Path
	original, err := os.ReadFile(path)
	require.NoError(t, err)
	for warning, edit := range map[string]func(map[string]any){
		"Format version 4": func(table map[string]any) { table["format-version"] = 4 },
		`The ref "audit"`:  func(table map[string]any) { table["snapshots"] = table["snapshots"].([]any)[1:] },
	} {
		var table map[string]any
		decoder := json.NewDecoder(bytes.NewReader(original))
		decoder.UseNumber()
		require.NoError(t, decoder.Decode(&table))
		edit(table)
		edited, err := json.Marshal(table)
		require.NoError(t, err)
		require.NoError(t, os.WriteFile(path, edited, 0o600))
		got := inspectJSON(t, path)
		require.Contains(t, got.Warnings[0], warning)
		require.EqualValues(t, 350<<30, got.Bytes.Live)
	}
}

func TestInspectNamesWhatIsWrong(t *testing.T) {
	damaged := reportedTable(t)
	require.NoError(t, os.Truncate(damaged.Version().Path, 40))
	for _, c := range []struct {
		arguments []string
		status    int
		message   string
	}{
		{nil, exitWrongCall, "takes one LOCATION"},
		{[]string{".", "--map", "s3://b"}, exitWrongCall, "is not FROM=TO"},
		{[]string{".", "--price", "-1"}, exitWrongCall, "is not a price"},
		{[]string{t.TempDir()}, exitFailure, "no Iceberg table at"},
		{[]string{damaged.Location()}, exitFailure, "cut short after 40 bytes"},
		{[]string{"s3://bucket/t"}, exitFailure, "set AWS_ACCESS_KEY_ID"},
		{[]string{"gs://bucket/t"}, exitFailure, "no Google credentials are set"},
		{[]string{"oss://bucket/t", "--property", "oss.endpoint=127.0.0.1:1"}, exitFailure, "no OSS keys are set"},
		{[]string{"wasbs://container@account.blob.core.windows.net/t"}, exitFailure, "no credentials are set for the account"},
		{[]string{".", "--property", "s3.endpoint"}, exitWrongCall, "is not KEY=VALUE"},
	} {
		status, stdout, stderr := runInspect(t, c.arguments...)
		require.Equal(t, []any{c.status, ""}, []any{status, stdout}, c.arguments)
		require.Contains(t, stderr, c.message)
	}
}
