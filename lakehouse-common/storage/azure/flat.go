package azure

import (
	"context"
	"fmt"

	"github.com/Azure/azure-sdk-for-go/sdk/storage/azblob/container"

	"lakehouse/common/storage"
	"lakehouse/common/storage/internal/objectstore"
)

func (p *protocol) flatPage(ctx context.Context, folder objectstore.Request, token string) (objectstore.Page, error) {
	if folder.Scope == storage.Uploads {
		return objectstore.Page{}, fmt.Errorf("uncommitted blocks: %w", storage.ErrCannotList)
	}
	client, c, err := p.connect(folder)
	if err != nil {
		return objectstore.Page{}, err
	}
	old := folder.Scope == storage.OldVersions
	options := &container.ListBlobsFlatOptions{Prefix: &folder.Key, Include: container.ListBlobsInclude{Metadata: true, Versions: old, Deleted: old}}
	if token != "" {
		options.Marker = &token
	}
	listing, err := client.NewListBlobsFlatPager(options).NextPage(ctx)
	if err == nil && listing.Segment == nil {
		err = errNotAzure
	}
	if err != nil {
		return objectstore.Page{}, c.explain(folder, err)
	}
	page := objectstore.Page{Next: value(listing.NextMarker), Truncated: value(listing.NextMarker) != ""}
	for _, blob := range listing.Segment.BlobItems {
		if !old || value(blob.Deleted) || blob.VersionID != nil && !value(blob.IsCurrentVersion) {
			page.Objects = append(page.Objects, describe(folder, blob))
		}
	}
	return page, nil
}

func describe(folder objectstore.Request, blob *container.BlobItem) storage.Object {
	object, about := storage.Object{Path: folder.PathOf(value(blob.Name))}, value(blob.Properties)
	if object.IsFolder = marksFolder(blob.Metadata) && value(blob.Name) != folder.Key; !object.IsFolder {
		object.Size, object.Modified, object.ETag = value(about.ContentLength), value(about.LastModified), unquote(about.ETag)
		object.StorageClass = storage.ClassName(string(value(about.AccessTier)), "Hot")
	}
	return object
}
