package ledger_test

import (
	"fmt"
	"net/http"
	"testing"

	"github.com/stretchr/testify/require"

	"lakehouse/api/internal/naming"
	"lakehouse/api/internal/server"
	"lakehouse/api/internal/server/servertest"
	"lakehouse/api/internal/sheet"
)

func (n namer) upload(query, text string) servertest.Response {
	return n.client.With("Content-Type", "text/csv").Do(http.MethodPost, "/naming/mappings/import"+query, text)
}

func TestSchedulersExportsAreImportedAsTheyAre(t *testing.T) {
	n := newNamer(utcLake(t))
	table := n.create("prod.db.t")
	n.append(table, namelessSpark("application_1_0001"), file("a", 1))
	n.append(table, namelessSpark("application_1_0002"), file("a", 20))
	n.sweep()

	const dolphinScheduler = "id,name,task_type,app_link\n7,装载订单,SPARK,\"application_1_0001,application_1_0003\"\n8,notify,SHELL,\n9,check,SQL,NULL\n"
	preview := servertest.Decode[sheet.ImportPreview](n.upload("?preview=true", dolphinScheduler).Expect(http.StatusOK))
	require.Equal(t, []sheet.ImportRow{
		{Row: 2, Outcome: sheet.Added, Cells: []string{"application_1_0001", "装载订单", "", "1"}},
		{Row: 2, Outcome: sheet.Added, Cells: []string{"application_1_0003", "装载订单", "", "0"}},
	}, preview.Rows)
	require.Equal(t, map[string]int64{"Spark job on db.t": 21}, n.liveByWriter())
	n.upload("", dolphinScheduler).Expect(http.StatusOK)

	const row = "%30s\t%20s\t%20s\t%10s\n"
	yarn := "Total number of applications (application-types: [], states: [FINISHED] and tags: []):1\n" +
		fmt.Sprintf(row, "Application-Id", "Application-Name", "Application-Type", "User") + fmt.Sprintf(row, "application_1_0002", "fix, then load", "SPARK", "etl")
	n.upload("", yarn).Expect(http.StatusOK)
	n.append(table, namelessSpark("application_1_0003"), file("a", 300))
	n.sweep()
	require.Equal(t, map[string]int64{"装载订单": 301, "fix, then load": 20}, n.liveByWriter())

	again := servertest.Decode[sheet.ImportPreview](n.upload("", "id;user;name\napplication_1_0001;etl;装载订单\napplication_1_0002;etl;fix\n").Expect(http.StatusOK))
	require.Equal(t, []int{0, 1, 1}, []int{again.Added, again.Changed, again.Unchanged})
	found := servertest.Get[server.Page[naming.MappedRun]](n.client, "/naming/mappings?q=FIX").Items
	require.Equal(t, []any{1, "application_1_0002", int64(1)}, []any{len(found), found[0].RunID, found[0].Tables})
}

func TestAnImportWithAFaultChangesNothing(t *testing.T) {
	n := newNamer(utcLake(t))
	const text = "run_id,job\na,one\n\nb,\na,two\nc,Unknown\n"
	preview := servertest.Decode[sheet.ImportPreview](n.upload("?preview=true", text).Expect(http.StatusOK))
	var faults []string
	for _, fault := range preview.Errors {
		faults = append(faults, fmt.Sprint(fault.Row, " ", fault.Column))
	}
	require.Equal(t, []string{"4 job", "5 run_id", "6 job"}, faults)
	require.Contains(t, n.upload("", text).Problem(server.CodeInvalid).Detail, `Row 5, run_id: row 2 gives "a" to the job "one"`)
	require.Contains(t, n.upload("", "id,name\n7,load\n").Problem(server.CodeInvalid).Detail, "export app_link too")
	require.Contains(t, n.upload("", "app_link,state\nx,7\n").Problem(server.CodeInvalid).Detail, "lacks the column job")
	require.Zero(t, servertest.Get[server.Page[naming.MappedRun]](n.client, "/naming/mappings").Total)
}

func TestBadEvidenceIsRefusedByItsField(t *testing.T) {
	n := newNamer(utcLake(t))
	n.twoWriters()
	n.sweep()
	second := func(rule naming.NamingRule) naming.NamingRules {
		return naming.NamingRules{Rules: []naming.NamingRule{undated, rule}}
	}
	declared, merge := fmt.Sprintf("/tables/%d/declared-writer", n.table("prod.db.t").ID), fmt.Sprintf("/writers/%d/merge", n.writerID("fix"))
	for _, c := range []struct {
		method, path string
		body         any
		location     string
	}{
		{http.MethodPut, "/naming/rules", second(naming.NamingRule{Pattern: "a)|(b", Name: "x"}), "body.rules[1].pattern"},
		{http.MethodPut, "/naming/rules", second(naming.NamingRule{Pattern: "(a)", Name: "$2"}), "body.rules[1].name"},
		{http.MethodPut, "/naming/rules", second(naming.NamingRule{Pattern: "(a)", Name: "$1_job"}), "body.rules[1].name"},
		{http.MethodPut, "/naming/rules", second(naming.NamingRule{Key: "added-records", Pattern: "1", Name: "x"}), "body.rules[1].key"},
		{http.MethodPost, "/naming/mappings", naming.RunMappings{Mappings: []naming.RunMapping{{RunID: "run1", Job: "a"}, {RunID: " , ", Job: "b"}}}, "body.mappings[1].run_id"},
		{http.MethodPut, declared, naming.WriterDeclaration{Name: " "}, "body.name"},
		{http.MethodPut, declared, naming.WriterDeclaration{Name: "x", From: "2026-02-30"}, "body.from"},
		{http.MethodPut, merge, naming.MergeTarget{Name: "fix"}, "body.name"},
		{http.MethodPut, "/writers/1/merge", naming.MergeTarget{Name: "x"}, "path.id"},
		{http.MethodDelete, "/naming/mappings", nil, "query.run_id"},
	} {
		require.Equal(t, c.location, n.client.Do(c.method, c.path, c.body).Problem(server.CodeInvalid).Errors[0].Location)
		n.client.As(servertest.GuestToken).Do(c.method, c.path, c.body).Problem(server.CodeForbidden)
	}
	require.Equal(t, map[string]int64{"load": 4000, "fix": 1000}, n.liveByWriter())

	read := servertest.Get[naming.NamingRules](n.client, "/naming/rules")
	n.rules(undated)
	n.client.Do(http.MethodPut, "/naming/rules", read).Problem(server.CodeConflict)
}
