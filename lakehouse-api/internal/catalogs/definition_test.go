package catalogs_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"lakehouse/api/internal/catalogs"
)

func TestAHiveCatalogNeedsSomethingThatCanNameItsMetastore(t *testing.T) {
	check := func(catalogType string, given properties) error {
		_, err := catalogs.Definition{Name: "prod", Type: catalogType, Properties: given}.Checked()
		return err
	}
	variables := []string{"HIVE_CONF_DIR", "HADOOP_CONF_DIR"}
	for _, variable := range variables {
		t.Setenv(variable, "")
	}
	assert.NoError(t, check("glue", nil))
	assert.ErrorContains(t, check("hive", properties{"uri": " "}), "needs the property uri or hive-conf-dir")
	for _, key := range []string{"uri", "hive-conf-dir", "hadoop-conf-dir", "hadoop.hive.metastore.uris"} {
		assert.NoError(t, check("hive", properties{key: "x"}), key)
	}
	for _, variable := range variables {
		t.Setenv(variable, "/etc/conf")
		assert.NoError(t, check("hive", nil), variable)
		t.Setenv(variable, "")
	}
}
