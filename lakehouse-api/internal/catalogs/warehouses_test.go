package catalogs

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestTheFoldersThatAScanListsAround(t *testing.T) {
	type words = map[string]string
	for _, test := range []struct {
		kind       string
		properties words
		folders    []string
		infer      bool
	}{
		{"rest", words{"warehouse": "s3://lake/wh"}, []string{"s3://lake/wh"}, false},
		{"rest", words{"warehouse": "arn:aws:s3tables:us-east-1:1:bucket/b"}, nil, true},
		{"hadoop", words{"warehouse": "wh"}, []string{"wh"}, false},
		{"tables", words{"locations": "/wh/db/t"}, nil, false},
		{"hive", words{"warehouse": "/wh", scanLocations: " /a,\r\ns3://b/ \n"}, []string{"/a", "s3://b/"}, false},
		{"hive", words{"warehouse": "/wh", scanLocations: "none"}, nil, false},
	} {
		folders, infer := Definition{Type: test.kind, Properties: test.properties}.warehouses()
		require.Equal(t, test.folders, folders, test)
		require.Equal(t, test.infer, infer, test)
	}
	for _, wrong := range []string{"/a, lake/wh", "/a, file:///"} {
		_, err := Definition{Name: "prod", Type: "glue", Properties: words{scanLocations: wrong}}.Checked()
		require.ErrorContains(t, err, "entry 2 of scan.locations")
	}
}
