package awsauth

import (
	"cmp"
	"context"
	"errors"
	"net"
	"net/http"
	"net/url"
	"sync"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	awshttp "github.com/aws/aws-sdk-go-v2/aws/transport/http"
	"github.com/aws/aws-sdk-go-v2/config"
	"github.com/aws/aws-sdk-go-v2/credentials"
	"github.com/aws/aws-sdk-go-v2/credentials/ec2rolecreds"
	"github.com/aws/aws-sdk-go-v2/credentials/endpointcreds"
	"github.com/aws/aws-sdk-go-v2/credentials/stscreds"
	"github.com/aws/aws-sdk-go-v2/feature/ec2/imds"
	"github.com/aws/aws-sdk-go-v2/service/sts"
	"github.com/aws/smithy-go"
	"github.com/aws/smithy-go/logging"

	"lakehouse/common/fault"
	"lakehouse/common/internal/remote"
	"lakehouse/common/internal/settings"
)

const (
	// DefaultRegion serves where any region will do.
	DefaultRegion = "us-east-1"
	issuerTimeout = 10 * time.Second
	issuerTries   = 2
	renewEarly    = 5 * time.Minute
)

var errInstanceNotAllowed = errors.New("the instance's role may not be used")

// Provider gives credentials, and renews those that expire. It reads no file
// and makes no request until it is first asked.
type Provider struct {
	Config

	mutex  sync.Mutex
	source aws.CredentialsProvider
	latest aws.Credentials
}

// NewProvider returns the provider for a configuration.
func NewProvider(c Config) *Provider { return &Provider{Config: c} }

// Retrieve returns credentials that are good now, or a classified error.
func (p *Provider) Retrieve(ctx context.Context) (aws.Credentials, error) {
	if p.IsFixed() {
		return p.Keys, nil
	}
	source, err := p.loadSource(ctx)
	if err != nil {
		return aws.Credentials{}, err
	}
	keys, err := source.Retrieve(ctx)
	if err != nil && ctx.Err() != nil {
		return aws.Credentials{}, ctx.Err()
	}
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if err != nil {
		p.source = nil // It was chosen from files that someone may be mending.
		return aws.Credentials{}, p.explain(err)
	}
	p.latest = keys
	return keys, nil
}

// Refused makes the next Retrieve start afresh, and reports whether that can
// help: a session can be revoked early, and a tool can rewrite a profile's file.
func (p *Provider) Refused(keys aws.Credentials) bool {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if p.latest.AccessKeyID == keys.AccessKeyID {
		p.source, p.latest = nil, aws.Credentials{}
	}
	return !p.IsFixed()
}

func (p *Provider) loadSource(ctx context.Context) (aws.CredentialsProvider, error) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if p.source != nil {
		return p.source, nil
	}
	// Nothing closes a source, so it keeps no connection.
	client := awshttp.NewBuildableClient().WithTimeout(issuerTimeout).WithTransportOptions(func(t *http.Transport) { t.DisableKeepAlives = true })
	base := aws.Config{
		Region: cmp.Or(p.Region, DefaultRegion), RetryMaxAttempts: issuerTries,
		HTTPClient:  client,
		Credentials: credentials.StaticCredentialsProvider{Value: p.Keys},
	}
	if !p.Keys.HasKeys() {
		var err error
		if base, err = config.LoadDefaultConfig(ctx, p.machineOptions(base)...); err != nil {
			return nil, fault.New(fault.Misconfigured, "check "+p.Spelling.Prefix+"profile-name, the AWS_* variables and the files in ~/.aws",
				"cannot read the machine's AWS settings (%s)", settings.Quote(err.Error()))
		}
	}
	p.source = base.Credentials
	if p.role.arn != "" {
		p.source = aws.NewCredentialsCache(p.role.assume(base), renewInTime)
	}
	return p.source, nil
}

func renewInTime(options *aws.CredentialsCacheOptions) { options.ExpiryWindow = renewEarly }

// machineOptions leave out sts.endpoint: a web identity token is a bearer token,
// and goes only where the machine's own settings send it.
func (p *Provider) machineOptions(base aws.Config) []func(*config.LoadOptions) error {
	options := []func(*config.LoadOptions) error{
		config.WithRegion(base.Region),
		config.WithHTTPClient(base.HTTPClient),
		config.WithRetryMaxAttempts(issuerTries),
		config.WithLogger(logging.Nop{}),
		config.WithSharedConfigProfile(p.profile),
		config.WithCredentialsCacheOptions(renewInTime),
		config.WithEndpointCredentialOptions(func(o *endpointcreds.Options) { o.HTTPClient = base.HTTPClient }),
		// The mode "auto" would ask the instance for its region.
		config.WithDefaultsMode(aws.DefaultsModeLegacy),
	}
	if !p.instance {
		options = append(options, config.WithEC2RoleCredentialOptions(func(o *ec2rolecreds.Options) { o.Client = noInstance{} }))
	}
	return options
}

type noInstance struct{}

func (noInstance) GetMetadata(context.Context, *imds.GetMetadataInput, ...func(*imds.Options)) (*imds.GetMetadataOutput, error) {
	return nil, errInstanceNotAllowed
}

func (r role) assume(base aws.Config) aws.CredentialsProvider {
	client := sts.NewFromConfig(base, func(o *sts.Options) {
		if r.endpoint != nil {
			o.BaseEndpoint = aws.String(r.endpoint.String())
		}
		if client, ok := o.HTTPClient.(*awshttp.BuildableClient); ok {
			o.HTTPClient = client.WithDialerOptions(func(d *net.Dialer) { d.Control = remote.RefuseInstanceMetadata })
		}
	})
	return stscreds.NewAssumeRoleProvider(client, r.arn, func(o *stscreds.AssumeRoleOptions) {
		o.RoleSessionName, o.Duration = cmp.Or(r.sessionName, "lakehouse-console"), r.duration
		if r.externalID != "" {
			o.ExternalID = &r.externalID
		}
	})
}

// explain calls every failure Unauthenticated: an issuer that is down says nothing about the store or the catalog.
func (p *Provider) explain(err error) error {
	if errors.Is(err, errInstanceNotAllowed) {
		return fault.New(fault.Unauthenticated,
			"set "+p.Spelling.ID+" and "+p.Spelling.Secret+", or "+remote.InstanceIdentity+"=true to use this machine's EC2 role",
			"no AWS credentials are set, in the catalog or in the environment")
	}
	said := err.Error()
	if refusal, ok := errors.AsType[smithy.APIError](err); ok {
		said = refusal.ErrorCode() + ": " + refusal.ErrorMessage()
	} else if request, ok := errors.AsType[*url.Error](err); ok {
		said = request.Error()
	}
	said = settings.Quote(said, p.Keys.SecretAccessKey, p.Keys.SessionToken)
	if p.role.arn != "" {
		return fault.New(fault.Unauthenticated,
			"check the keys, client.assume-role.external-id, the role's trust policy and, outside Amazon, sts.endpoint",
			"cannot assume the role %s (%s)", p.role.arn, said)
	}
	return fault.New(fault.Unauthenticated, "check the profile and the AWS_* variables, or set "+p.Spelling.ID+" and "+p.Spelling.Secret,
		"cannot get the machine's AWS credentials (%s)", said)
}
