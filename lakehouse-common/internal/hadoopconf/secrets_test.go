package hadoopconf_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// Errors quote the values of settings, and addresses are made of them.
func TestAReferenceNeverGivesASecret(t *testing.T) {
	files := words{"core-site.xml": site(
		"javax.jdo.option.ConnectionPassword", "hunter2", "fs.s3a.secret.key", "hunter2",
		"javax.jdo.option.ConnectionURL", "jdbc:mysql://db/hive?password=hunter2", "passing.on", "${fs.s3a.secret.key}",
	)}
	for _, name := range []string{
		"javax.jdo.option.ConnectionPassword", "fs.s3a.secret.key", "javax.jdo.option.ConnectionURL", "passing.on",
		"credential", "uri", "fs.oss.accessKeySecret", "hadoop.fs.oss.accessKeySecret", "adls.endpoint", "${half}.secret.key",
	} {
		conf, err := load(t, files, words{
			"credential": "id:hunter2", "uri": "postgresql://me:hunter2@db/lake", "hadoop.fs.oss.accessKeySecret": "hunter2",
			"adls.endpoint": "https://lake?sig=hunter2", "hadoop.half": "fs.s3a", "hadoop.prying": "${" + name + "}",
		})
		require.NoError(t, err)
		assert.NotContains(t, conf.Get("prying"), "hunter2", name)
	}
}
