// Package awsauth finds the AWS credentials of a catalog, for S3, Glue and SigV4 alike.
package awsauth

import (
	"cmp"
	"net/url"
	"os"
	"regexp"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"

	"lakehouse/common/internal/remote"
	"lakehouse/common/internal/settings"
)

var validRegion = regexp.MustCompile(`^[A-Za-z0-9_-]*$`)

// Spelling is one family of properties that can hold credentials.
type Spelling struct {
	// Prefix starts the names of a profile, a role and a region. It is empty if the family has none.
	Prefix            string
	ID, Secret, Token string
}

// Under returns Iceberg's names under a prefix such as "s3.".
func Under(prefix string) Spelling {
	return Spelling{prefix, prefix + "access-key-id", prefix + "secret-access-key", prefix + "session-token"}
}

// Config says where credentials come from.
type Config struct {
	// Region is empty if neither the properties nor the environment name one.
	Region string
	// Spelling is the family that the keys came from, or else the first.
	Spelling Spelling
	Keys     aws.Credentials

	profile  string
	role     role
	instance bool
}

type role struct {
	arn, sessionName, externalID string
	duration                     time.Duration
	endpoint                     *url.URL
}

// Read takes keys or a profile from the first family that has them, and never
// mixes two. A later family's role is not assumed with an earlier one's keys,
// except for the role under client., which is every service's.
func Read(read *settings.Reader, spellings ...Spelling) Config {
	c := Config{Spelling: spellings[0], instance: read.Bool(false, remote.InstanceIdentity)}
	c.role = role{
		arn:         read.String(spellings[0].Prefix+"role-arn", "client.assume-role.arn", "client.role-arn"),
		sessionName: read.String(spellings[0].Prefix+"role-session-name", "client.assume-role.session-name", "client.role-session-name"),
		externalID:  read.String("client.assume-role.external-id"),
		duration:    read.Duration(time.Hour, "client.assume-role.timeout-sec"),
		endpoint:    read.Address("sts.endpoint"),
	}
	for _, spelling := range spellings {
		if spelling.Prefix != "" {
			c.Region = cmp.Or(c.Region, read.String(spelling.Prefix+"region"))
		}
		if c.Keys.HasKeys() || c.profile != "" {
			continue
		}
		if spelling.Prefix != "" {
			c.profile = read.String(spelling.Prefix + "profile-name")
			c.role.arn = cmp.Or(c.role.arn, read.String(spelling.Prefix+"role-arn"))
		}
		if keys := ReadKeys(read, spelling); keys.HasKeys() {
			c.Keys, c.Spelling = keys, spelling
		}
	}
	if !c.Keys.HasKeys() {
		checkPairs(read, spellings)
	}
	c.Region = cmp.Or(c.Region, read.String("client.assume-role.region"), os.Getenv("AWS_REGION"), os.Getenv("AWS_DEFAULT_REGION"))
	CheckRegion(read, c.Region)
	return c
}

// checkPairs keeps half a pair from passing for none, and so for the machine's own credentials.
func checkPairs(read *settings.Reader, spellings []Spelling) {
	for _, spelling := range spellings {
		if read.String(spelling.ID, spelling.Secret) != "" {
			read.Problemf("%s and %s go together; set both", spelling.ID, spelling.Secret)
			return
		}
	}
}

// ReadKeys returns one family's keys, and nothing from the machine.
func ReadKeys(read *settings.Reader, spelling Spelling) aws.Credentials {
	return aws.Credentials{
		AccessKeyID: read.String(spelling.ID), SecretAccessKey: read.String(spelling.Secret), SessionToken: read.String(spelling.Token),
	}
}

// IsRegion refuses what could change the meaning of the host name that it becomes part of.
func IsRegion(region string) bool { return validRegion.MatchString(region) }

// CheckRegion notes a problem unless IsRegion.
func CheckRegion(read *settings.Reader, region string) {
	if !IsRegion(region) {
		read.Problemf("the region %q is not valid; write its code, such as eu-west-1", region)
	}
}

// Describe says whose credentials these are, for people.
func (c Config) Describe(keys aws.Credentials) string {
	switch {
	case c.role.arn != "":
		return "the role " + c.role.arn
	case c.Keys.HasKeys():
		return "the key " + keys.AccessKeyID
	case c.profile != "":
		return "the profile " + c.profile
	}
	return "the machine's key " + keys.AccessKeyID
}

// IsFixed reports whether the keys in the properties are used as they are.
func (c Config) IsFixed() bool { return c.Keys.HasKeys() && c.role.arn == "" }
