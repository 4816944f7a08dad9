// Package azure reads tables on Azure Storage. It speaks the Blob API, which
// serves accounts with and without a hierarchical namespace.
package azure

import (
	"context"
	"errors"
	"io"
	"maps"
	"strings"
	"sync"

	"github.com/Azure/azure-sdk-for-go/sdk/storage/azblob/container"

	"lakehouse/common/internal/settings"
	"lakehouse/common/storage"
	"lakehouse/common/storage/internal/objectstore"
)

type protocol struct {
	properties map[string]string
	network    objectstore.Network
	identity   *identity
	anonymous  bool
	// connections holds a connection for each account's host.
	connections sync.Map
}

// New returns the store for abfs, abfss, wasb and wasbs paths in any account. It makes no request.
func New(_ context.Context, properties map[string]string) (storage.Store, error) {
	p, err := newProtocol(properties)
	if err != nil {
		return nil, err
	}
	return objectstore.New("abfss", p, p.network), nil
}

func newProtocol(properties map[string]string) (*protocol, error) {
	read := settings.NewReader(properties)
	p := &protocol{properties: maps.Clone(properties), network: objectstore.ReadNetwork(read, "adls."), anonymous: read.Bool(false, "adls.anon")}
	p.identity = readIdentity(read, p.network.Transport)
	return p, read.Err()
}

func (p *protocol) Get(ctx context.Context, file objectstore.Request) (io.ReadCloser, error) {
	client, c, err := p.connect(file)
	if err != nil {
		return nil, err
	}
	blob, err := client.NewBlobClient(file.Key).DownloadStream(ctx, nil)
	if err != nil {
		return nil, c.explain(file, err)
	}
	if marksFolder(blob.Metadata) {
		_ = blob.Body.Close()
		return nil, storage.ErrNotFound
	}
	return blob.Body, nil
}

func (p *protocol) Stat(ctx context.Context, file objectstore.Request) (storage.Object, error) {
	client, c, err := p.connect(file)
	if err != nil {
		return storage.Object{}, err
	}
	blob, err := client.NewBlobClient(file.Key).GetProperties(ctx, nil)
	switch {
	case err != nil:
		return storage.Object{}, c.explain(file, err)
	case marksFolder(blob.Metadata):
		return storage.Object{Path: file.String(), IsFolder: true}, nil
	}
	return storage.Object{Path: file.String(), Size: value(blob.ContentLength), Modified: value(blob.LastModified), ETag: unquote(blob.ETag)}, nil
}

func (p *protocol) Page(ctx context.Context, folder objectstore.Request, token string) (objectstore.Page, error) {
	if folder.Scope != storage.Children {
		return p.flatPage(ctx, folder, token)
	}
	client, c, err := p.connect(folder)
	if err != nil {
		return objectstore.Page{}, err
	}
	options := &container.ListBlobsHierarchyOptions{Prefix: &folder.Key, Include: container.ListBlobsInclude{Metadata: true}}
	if token != "" {
		options.Marker = &token
	}
	listing, err := client.NewListBlobsHierarchyPager("/", options).NextPage(ctx)
	if err == nil && listing.Segment == nil {
		err = errNotAzure
	}
	if err != nil {
		return objectstore.Page{}, c.explain(folder, err)
	}
	page := objectstore.Page{Objects: children(folder, listing.Segment), Next: value(listing.NextMarker)}
	if page.Truncated = page.Next != ""; len(page.Objects) > 0 || page.Truncated || token != "" || folder.Key == "" {
		return page, nil
	}
	// An empty folder lists as a missing one does.
	folder.Key = strings.TrimSuffix(folder.Key, "/")
	self, err := p.Stat(ctx, folder)
	if errors.Is(err, storage.ErrNotFound) {
		return page, nil
	}
	return objectstore.Page{FolderExists: self.IsFolder}, err
}

func children(folder objectstore.Request, segment *container.BlobHierarchyListSegment) (objects []storage.Object) {
	for _, prefix := range segment.BlobPrefixes {
		objects = append(objects, storage.Object{Path: folder.PathOf(strings.TrimSuffix(value(prefix.Name), "/")), IsFolder: true})
	}
	for _, blob := range segment.BlobItems {
		objects = append(objects, describe(folder, blob))
	}
	return objects
}

// marksFolder knows the empty blob that stands for a folder, from Hadoop's wasb and in a hierarchical namespace.
func marksFolder(metadata map[string]*string) bool {
	for key, text := range metadata {
		if strings.EqualFold(key, "hdi_isfolder") {
			return strings.EqualFold(value(text), "true")
		}
	}
	return false
}

func value[T any](pointer *T) (result T) {
	if pointer != nil {
		return *pointer
	}
	return result
}

func unquote[T ~string](etag *T) string { return strings.Trim(string(value(etag)), `"`) }
