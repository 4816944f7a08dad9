package s3

import (
	"crypto/rand"
	"errors"
	"maps"
	"os"
	"strings"
	"testing"

	awss3 "github.com/aws/aws-sdk-go-v2/service/s3"

	"lakehouse/common/storage"
	"lakehouse/common/storage/storagetest"
)

// realServer returns the properties and a bucket of the server that interop/run.sh starts.
func realServer(t *testing.T) (properties map[string]string, bucket string) {
	t.Helper()
	endpoint := os.Getenv("LAKEHOUSE_TEST_S3_ENDPOINT")
	if endpoint == "" {
		t.Skip("needs an S3 server at LAKEHOUSE_TEST_S3_ENDPOINT; make interop runs it")
	}
	return map[string]string{
		"s3.endpoint":          endpoint,
		"s3.access-key-id":     os.Getenv("LAKEHOUSE_TEST_S3_ACCESS_KEY"),
		"s3.secret-access-key": os.Getenv("LAKEHOUSE_TEST_S3_SECRET_KEY"),
	}, os.Getenv("LAKEHOUSE_TEST_S3_BUCKET")
}

func TestServerConformance(t *testing.T) {
	properties, bucket := realServer(t)
	storagetest.Run(t, func(t *testing.T) storagetest.Fixture {
		store, prefix := open(t, properties), rand.Text()
		root := "://" + bucket + "/" + prefix
		return storagetest.Fixture{
			Store: store, Root: "s3" + root, Spellings: []string{"s3a" + root, "s3n" + root},
			Put: func(name, content string) {
				input := &awss3.PutObjectInput{Bucket: &bucket, Key: new(prefix + "/" + name), Body: strings.NewReader(content)}
				if _, err := store.client().PutObject(t.Context(), input); err != nil {
					t.Error(err)
				}
			},
		}
	})
}

func TestServerRefusalsAreNotMissingFiles(t *testing.T) {
	properties, bucket := realServer(t)
	for name, test := range map[string]struct {
		change       map[string]string
		bucket, want string
	}{
		"missing bucket": {nil, "no-such-bucket", `bucket "no-such-bucket" does not exist`},
		"wrong secret":   {map[string]string{"s3.secret-access-key": secret}, bucket, "check s3.secret-access-key"},
		"wrong key":      {map[string]string{"s3.access-key-id": "nobody"}, bucket, "does not know the access key"},
		"anonymous":      {map[string]string{"s3.anonymous": "true"}, bucket, "access denied"},
	} {
		t.Run(name, func(t *testing.T) {
			changed := maps.Clone(properties)
			maps.Copy(changed, test.change)
			for call, err := range callAll(t, open(t, changed), "s3://"+test.bucket+"/key") {
				if err == nil || errors.Is(err, storage.ErrNotFound) || !strings.Contains(err.Error(), test.want) {
					t.Errorf("%s = %v; want %q", call, err, test.want)
				}
			}
		})
	}
}
