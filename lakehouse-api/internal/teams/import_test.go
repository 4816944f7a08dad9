package teams_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"lakehouse/api/internal/server"
	"lakehouse/api/internal/server/servertest"
	"lakehouse/api/internal/sheet"
	"lakehouse/api/internal/teams"
	"lakehouse/api/internal/teams/teamstest"
)

func upload(l *lake, query, file string) servertest.Response {
	return l.API.With("Content-Type", "text/csv").Do(http.MethodPost, "/owners/import"+query, file)
}

func imported(l *lake, query, file string) sheet.ImportPreview {
	l.Helper()
	return servertest.Decode[sheet.ImportPreview](upload(l, query, file).Expect(http.StatusOK))
}

func TestImportIsAllOrNothing(t *testing.T) {
	l := teamstest.New(t)
	for _, name := range []string{"db.orders", "db.events", "web.events"} {
		l.Append(name, "etl", gib)
	}
	l.Sweep()
	l.Team("A")
	l.Team("数据")
	const good = "Owners\n\nTable;Owner;From;Until\nprod.db.orders;数据;11.03.2026;\nORDERS;a;;\nweb.events;A;2026-03-05;2026-03-06\n"
	bad := good + "db.events;Nobody;;\nevents;A;;\ndb.gone;A;;\ndb.events;A;01/02/2026;\nweb.events;数据;2026-03-06;\ndb.events;A;2026-03-09;2026-03-08\n"
	var faults []string
	for _, fault := range imported(l, "?preview=true", bad).Errors {
		faults = append(faults, fmt.Sprint(fault.Row, " ", fault.Column))
	}
	require.Equal(t, []string{"7 team", "8 table", "9 table", "10 first_day", "11 table", "12 last_day"}, faults)
	require.Contains(t, upload(l, "", bad).Problem(server.CodeInvalid).Detail, `Row 7, team: there is no team "Nobody"`)

	preview := imported(l, "?preview=true", good)
	require.Equal(t, []string{"prod.web.events", "", "A", "2026-03-05", "2026-03-06"}, preview.Rows[2].Cells)
	require.False(t, preview.Applied)
	require.Equal(t, "-", owners(l, "db.orders"))

	preview.Applied = true
	require.Equal(t, preview, imported(l, "", good))
	require.Equal(t, "A 03-11 数据", owners(l, "db.orders"))
	require.Equal(t, "- 03-05 A 03-07 -", owners(l, "web.events"))
	require.Equal(t, 3, imported(l, "", good).Unchanged)
}

func TestAnExportReadsBackUnchanged(t *testing.T) {
	l := teamstest.New(t)
	for _, name := range []string{"db.=ruled", "db.again", "x.chosen", "x.free"} {
		l.Append(name, "etl", gib)
	}
	l.Sweep()
	delete(l.On("2026-04-03").Tables, "db.again")
	l.Append("db.again", "etl", gib)
	l.Sweep()
	a, b := l.Team("=A"), l.Team("B")
	rule := l.Rule(draft{OwnerConditions: when{Namespace: "db"}, TeamID: a})
	l.Assign(teams.Assignment{TeamID: &b, To: "2026-04-20"}, "x.chosen")
	l.Assign(teams.Assignment{TeamID: new(int64(0)), From: "2026-04-10"}, "db.again")
	l.Close("2026-03")

	file := l.API.Do(http.MethodGet, "/owners/export", nil).Expect(http.StatusOK).Body
	require.Contains(t, file, "prod,db,'=ruled,'=A,,,rule,")
	require.Contains(t, file, "prod,x,chosen,B,,2026-04-19,manual,")
	same := imported(l, "", file)
	require.Equal(t, []int{0, 0, 7}, []int{same.Added, same.Changed, same.Unchanged})
	require.Contains(t, imported(l, "?preview=true", "table,team,from\nfree,B,2026-03-31").Warnings[0], "before 2026-04-01 are closed")

	edited := imported(l, "", strings.NewReplacer("free,,", "free,B,", "chosen,B,", "chosen,,").Replace(file))
	require.Equal(t, []int{1, 1}, []int{edited.Added, edited.Changed})
	require.Equal(t, []string{"- 04-01 B", "B 04-01 -"}, []string{owners(l, "x.free"), owners(l, "x.chosen")})
	l.API.Do(http.MethodDelete, fmt.Sprint("/owner-rules/", rule), nil).Expect(http.StatusNoContent)
	require.Equal(t, "=A 04-01 -", owners(l, "db.=ruled"), "the import did not turn a rule's doing into a choice")
}
