package rest

import (
	"context"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"lakehouse/common/catalog"
	"lakehouse/common/fault"
	"lakehouse/common/internal/remote"
	"lakehouse/common/storage"
)

const (
	renewEarly = 5 * time.Minute
	// minLifetime keeps a clock that runs ahead of the catalog's from renewing before every request.
	minLifetime = 2 * time.Second
)

var (
	expiryKey = regexp.MustCompile(`^(s3\.session-token-expires-at-ms|gcs\.oauth2\.token-expires-at|adls\.sas-token-expires-at-ms(\..+)?|expiration-time)$`)
	// ofStorage leaves out the rest of a reply's config, such as a token for the catalog itself.
	ofStorage = regexp.MustCompile(`^(s3|client|oss|fs\.oss|gcs|adls)\.|^expiration-time$`)
)

// vended is one table's storage.Credentials.
type vended struct {
	catalog *restCatalog
	table   catalog.Name
	now     func() time.Time
	// renewing is a lock that a cancelled request need not wait for.
	renewing remote.Slots

	mutex sync.Mutex
	// config is the last load's, and nil before any. The credentials endpoint does not repeat its region and endpoint.
	config properties
	// grants are ordered by the length of their prefixes, longest first.
	grants []*grant
}

type grant struct {
	prefix     string
	properties properties
	// Both times are zero if the catalog did not say when the credentials expire.
	renewAt, expiresAt time.Time
	refused            bool
}

func newVended(c *restCatalog, table catalog.Name) *vended {
	return &vended{catalog: c, table: table, now: c.now, renewing: make(remote.Slots, 1)}
}

func (v *vended) For(ctx context.Context, path string) (map[string]string, error) {
	if err := v.renewing.Take(ctx); err != nil {
		return nil, err
	}
	defer v.renewing.Release()
	held, known := v.grantFor(path)
	if known && !held.refused && (held.renewAt.IsZero() || v.now().Before(held.renewAt)) {
		return held.properties, nil
	}
	if err := v.renew(ctx, path, known); err != nil {
		if known && !held.refused && v.now().Before(held.expiresAt) && ctx.Err() == nil {
			v.postpone(path)
			return held.properties, nil
		}
		return nil, fmt.Errorf("renewing the credentials of %s: %w", v.table, err)
	}
	held, _ = v.grantFor(path)
	return held.properties, nil
}

func (v *vended) Refused(refused map[string]string) {
	v.mutex.Lock()
	defer v.mutex.Unlock()
	for _, g := range v.grants {
		g.refused = g.refused || maps.Equal(g.properties, refused)
	}
}

// grantFor returns false if the table has not been loaded yet.
func (v *vended) grantFor(path string) (grant, bool) {
	v.mutex.Lock()
	defer v.mutex.Unlock()
	if g := covering(v.grants, path); g != nil {
		return *g, true
	}
	return grant{}, v.config != nil
}

func covering(grants []*grant, path string) *grant {
	path = storage.Identity(path)
	for _, g := range grants {
		// As in Java, a prefix is plain text and can be as short as "s3".
		if strings.HasPrefix(path, g.prefix) {
			return g
		}
	}
	return nil
}

// postpone spares a catalog that is down from being asked before every read.
func (v *vended) postpone(path string) {
	v.mutex.Lock()
	defer v.mutex.Unlock()
	g := covering(v.grants, path)
	g.renewAt = v.now().Add(g.expiresAt.Sub(v.now()) / 2)
}

// renew prefers the credentials endpoint, whose reply has no metadata in it.
func (v *vended) renew(ctx context.Context, path string, loadedBefore bool) error {
	c := v.catalog
	if loadedBefore && v.hasCredentialsEndpoint() {
		reply, err := c.client.get(ctx, c.tableAddress(v.table)+"/credentials", nil)
		if fault.IsOutage(err) {
			return err
		}
		if fresh, ok := parseLoaded(reply.body); err == nil && ok && v.acceptCredentials(fresh, path) {
			return nil
		}
	}
	reply, err := c.loadTable(ctx, v.table, "refs", "")
	if err != nil {
		return err
	}
	table, ok := parseLoaded(reply.body)
	if !ok {
		return c.notIceberg("table")
	}
	v.acceptTable(table)
	return nil
}

// hasCredentialsEndpoint takes a named endpoint as a sign that the standard one exists. The name
// itself is not followed, as the catalog's token would go with the request.
func (v *vended) hasCredentialsEndpoint() bool {
	v.mutex.Lock()
	defer v.mutex.Unlock()
	for key := range v.config {
		if strings.HasSuffix(key, ".refresh-credentials-endpoint") {
			return true
		}
	}
	return v.catalog.endpoints.has("/tables/{table}/credentials")
}

// acceptTable reports whether the reply has anything for a store.
func (v *vended) acceptTable(table loaded) bool {
	v.mutex.Lock()
	defer v.mutex.Unlock()
	v.config = overlay(v.catalog.storageDefaults, table.Config)
	v.grants = v.grantsIn(table)
	if len(v.config) > 0 {
		v.grants = append(v.grants, v.newGrant("", v.config))
	}
	return len(v.grants) > 0
}

// acceptCredentials reports whether the reply covers the path. If not, its keys came in config, and need a load.
func (v *vended) acceptCredentials(fresh loaded, path string) bool {
	v.mutex.Lock()
	defer v.mutex.Unlock()
	grants := v.grantsIn(fresh)
	if covering(grants, path) == nil {
		return false
	}
	if fromConfig := covering(v.grants, ""); fromConfig != nil && covering(grants, "") == nil {
		grants = append(grants, fromConfig)
	}
	v.grants = grants
	return true
}

func (v *vended) grantsIn(reply loaded) []*grant {
	// One set of keys must not borrow another's session token or expiry.
	shared := maps.Clone(v.config)
	maps.DeleteFunc(shared, func(key, _ string) bool { return expiryKey.MatchString(key) || catalog.IsSecret(key) })
	var grants []*grant
	for _, credential := range reply.Credentials {
		grants = append(grants, v.newGrant(storage.Identity(credential.Prefix), overlay(shared, credential.Config)))
	}
	slices.SortStableFunc(grants, func(a, b *grant) int { return len(b.prefix) - len(a.prefix) })
	return grants
}

func (v *vended) newGrant(prefix string, granted properties) *grant {
	g := &grant{prefix: prefix, properties: granted}
	for key, value := range granted {
		milliseconds, err := strconv.ParseInt(value, 10, 64)
		if at := time.UnixMilli(milliseconds); err == nil && expiryKey.MatchString(key) && (g.expiresAt.IsZero() || at.Before(g.expiresAt)) {
			g.expiresAt = at
		}
	}
	if !g.expiresAt.IsZero() {
		lifetime := max(g.expiresAt.Sub(v.now()), minLifetime)
		g.renewAt = v.now().Add(lifetime - min(renewEarly, lifetime/2))
	}
	return g
}

// overlay merges the properties that concern storage. A later layer wins.
func overlay(layers ...properties) properties {
	merged := properties{}
	for _, layer := range layers {
		for key, value := range layer {
			if ofStorage.MatchString(key) {
				merged[key] = value
			}
		}
	}
	return merged
}
