package sheet_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/shopspring/decimal"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/simplifiedchinese"
	"golang.org/x/text/encoding/unicode"

	"lakehouse/api/internal/sheet"
)

var columns = []sheet.Column{{Name: "table", Required: true}, {Name: "team", Aliases: []string{"团队"}, Required: true}, {Name: "valid_from"}}

func read(t *testing.T, file string) string {
	t.Helper()
	found, err := sheet.Read([]byte(file), columns)
	if err != nil {
		return err.Error()
	}
	var rows []string
	for _, row := range found.Rows {
		rows = append(rows, fmt.Sprintf("%d:%s/%s/%s", row.Number, row.Get("table"), row.Get("team"), row.Get("valid_from")))
	}
	return strings.Join(rows, " ")
}

func TestLayouts(t *testing.T) {
	for file, want := range map[string]string{
		"table,team\na,x\nb,y":                                   "2:a/x/ 3:b/y/",
		"\ufefftable;team\r\na;x,1\r\n":                          "2:a/x,1/",
		"table\tvalid_from\tteam\ra\t\tx\r":                      "2:a/x/",
		"sep=;\n TEAM ;Table;Valid From\nx ;\u00a0a;d\n":         "3:a/x/d",
		"Team owners, \"May\"\n,,\n\ntable,团队,,\n\na,x,,\n,,,\n": "6:a/x/",
		"Team\ntable,team\na,x\ntable,team\nb,y\n\x1a":           "3:a/x/ 5:b/y/",
		"table,team,note\na, \"x, y\",\"two\nlines\"\nb,z":       "2:a/x, y/ 3:b/z/",
		"table,team\n\"=\"\"007\"\"\",'=x\na":                    "2:007/=x/ 3:a//",
		"table,team\n":                                           "",
	} {
		if got := read(t, file); got != want {
			t.Errorf("%q reads as %q, want %q", file, got, want)
		}
	}
}

func TestRefusals(t *testing.T) {
	for file, want := range map[string]string{
		" \n":                           "the file is empty",
		"a,x\n":                         "no header",
		"Owners\ntable,tema\na,x":       "row 2: the header lacks the column team",
		"table,team,团队\n":               "both the column team",
		"table,team\na,x\nb,\"y\nc,z\n": "row 3: a quotation mark",
		"table,team\n\na,Smith, Jones":  "row 3 has more cells",
		"PK\x03\x04\x14\x00":            "a workbook",
		"\x00\x00\x00\x00\x01\x02":      "not text",
	} {
		if got := read(t, file); !strings.Contains(got, want) {
			t.Errorf("%q gives %q, want %q", file, got, want)
		}
	}
}

func TestEncodings(t *testing.T) {
	chinese, western := []string{"数据平台", "风", "BI组", "A组", "数据喆"}, []string{"Müller", "équipe", "Größe", "café", "Ação", "a–b"}
	all := append(chinese[:len(chinese):len(chinese)], western...)
	for _, c := range []struct {
		scheme encoding.Encoding
		names  []string
	}{
		{unicode.UTF8BOM, all}, {simplifiedchinese.GBK, chinese}, {simplifiedchinese.GB18030, []string{"数据𠮷"}}, {charmap.Windows1252, western},
		{unicode.UTF16(unicode.LittleEndian, unicode.UseBOM), all}, {unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM), all},
		{unicode.UTF16(unicode.BigEndian, unicode.UseBOM), all}, {unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM), all},
	} {
		for _, name := range c.names {
			file, err := c.scheme.NewEncoder().String("table,team\r\na," + name + "\r\n")
			if got := read(t, file); err != nil || got != "2:a/"+name+"/" {
				t.Errorf("%s in %v reads as %q (%v)", name, c.scheme, got, err)
			}
		}
	}
}

func TestDates(t *testing.T) {
	for cells, want := range map[string]string{
		"2026-02-01|2026/2/1|20260201|2026年2月1日|01.02.2026|1.2.26|46054":                 "2026-02-01",
		"1-Feb-26|01 FEB 2026|February 1, 2026|2026-02-01 00:00:00|2026-02-01T00:00:00Z": "2026-02-01",
		"1/31/2026|31/01/2026|1/31/26|31-01-2026|1/31/2026 12:00:00 AM|1/31/2026 0:00":   "2026-01-31",
		"01/02/2026\n13/02/2026|2/1/26\n2/13/26":                                         "2026-02-01",
		"3/3/2026":                                                                       "2026-03-03",
		"01/02/2026|01/02/2026\n13/02/2026\n02/13/2026":                                  "the day or the month first",
		"2026-02-30|soon|31/31/2026|2026-02-01 14:30|2026|26-02-01":                      "is not a date",
	} {
		for column := range strings.SplitSeq(cells, "|") {
			found, err := sheet.Read([]byte("table;team;valid_from\n;;"+strings.ReplaceAll(column, "\n", "\n;;")), columns)
			if err != nil {
				t.Fatal(err)
			}
			day, err := found.Rows[0].Date("valid_from")
			if err == nil && day.String() != want || err != nil && !strings.Contains(err.Error(), want) {
				t.Errorf("%q reads as %s, %v; want %s", column, day, err, want)
			}
		}
	}
}

func TestTextStaysTextAndReadsBack(t *testing.T) {
	for name, want := range map[string]string{
		"=1+1": "'=1+1", "-5": "'-5", "@a": "'@a", "＝a": "'＝a", "a;=b": "a;'=b", "a\t +b": "a\t '+b", "'=a": "''=a", "'a": "'a", "a-b": "a-b",
	} {
		file := sheet.NewWriter("table", "team", "valid_from")
		file.Row(nil, name, decimal.New(-125, -2))
		if got := string(file.Bytes()); got != "table,team,valid_from\n,"+want+",-1.25\n" {
			t.Errorf("%q is written as %q", name, got)
		}
		if got := read(t, string(file.ForSpreadsheet())); got != "2:/"+name+"/-1.25" {
			t.Errorf("%q reads back as %q", name, got)
		}
	}
	var file sheet.Writer
	if file.Row(sheet.Number("-1.50"), sheet.Number("-1+A1"), -3); string(file.Bytes()) != "-1.50,'-1+A1,-3\n" {
		t.Errorf("numbers are written as %q", file.Bytes())
	}
}
