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
