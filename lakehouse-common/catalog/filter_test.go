package catalog_test

import (
	"strings"
	"testing"

	"lakehouse/common/catalog"
	"lakehouse/common/catalog/catalogtest"
)

func TestFilter(t *testing.T) {
	const all = "sales.orders sales.tmp_1 sales.eu.orders sales_old.orders hr.a/b hr.*"
	for _, test := range []struct{ include, exclude, want string }{
		{"", "", all},
		{"*", "", all},
		{"sales", "", "sales.orders sales.tmp_1 sales.eu.orders"},
		{"sales.*", "*.tmp_?", "sales.orders sales.eu.orders"},
		{"sales.eu hr", "", "sales.eu.orders hr.a/b hr.*"},
		{"*.orders", "sales.eu", "sales.orders sales_old.orders"},
		{"sales.orders", "sales", ""},
		{"", "sales*", "hr.a/b hr.*"},
		{"[!s]*", `hr.\*`, "hr.a/b"},
		{"orders SALES sale", "", ""},
	} {
		filter, err := catalog.NewFilter(strings.Fields(test.include), strings.Fields(test.exclude))
		var got []string
		for name := range strings.FieldsSeq(all) {
			if filter.Includes(catalogtest.Name(name)) {
				got = append(got, name)
			}
		}
		if err != nil || strings.Join(got, " ") != test.want {
			t.Errorf("include %q, exclude %q: got %v, %v; want %s", test.include, test.exclude, got, err, test.want)
		}
	}
}

func TestBadPatterns(t *testing.T) {
	for _, pattern := range []string{"", " ", "sales.[a", "*.x*[", `sales\`, "[]"} {
		_, err := catalog.NewFilter([]string{"fine", pattern}, nil)
		catalogtest.ExpectFailure(t, err, "include pattern")
		_, err = catalog.NewFilter(nil, []string{pattern})
		catalogtest.ExpectFailure(t, err, "exclude pattern")
	}
}

func TestANamespaceIsSkippedOnlyIfNothingUnderItIsIncluded(t *testing.T) {
	patterns := []string{"a", "a.*", "a*", "a.b", "a.b.*", "*.b", "ab", "?.a", "[ab]", `a.\*`, "*", "a/b", "a.b.a"}
	levels := []string{"a", "b", "ab", "*", "a/b", "a.b"}
	skipped := 0
	for _, pattern := range patterns {
		for _, lists := range [][2][]string{{{pattern}, nil}, {nil, {pattern}}} {
			filter, err := catalog.NewFilter(lists[0], lists[1])
			if err != nil {
				t.Fatal(err)
			}
			for i := range len(levels) * len(levels) * len(levels) {
				path := []string{levels[i%6], levels[i/6%6], levels[i/36]}
				for _, depths := range [][2]int{{1, 1}, {1, 2}, {2, 2}} {
					name := catalog.Name{Namespace: path[:depths[1]], Table: path[depths[1]]}
					if filter.MayInclude(path[:depths[0]]) {
						continue
					}
					if skipped++; filter.Includes(name) {
						t.Errorf("%q skips %q, which holds %s", lists, path[:depths[0]], name)
					}
				}
			}
		}
	}
	only, _ := catalog.NewFilter([]string{"sales", "logs_*"}, []string{"sales.eu.*"})
	if skipped == 0 || only.MayInclude([]string{"sales_old"}) || only.MayInclude([]string{"hr"}) || only.MayInclude([]string{"sales", "eu"}) {
		t.Error("a namespace that the patterns leave out is not skipped")
	}
}
