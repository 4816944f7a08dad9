package objectstore

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"lakehouse/common/fault"
	"lakehouse/common/storage"
)

func (s store) locateFolder(path string) (Request, error) {
	folder, err := s.locate(path)
	if folder.Key != "" && !strings.HasSuffix(folder.Key, "/") {
		folder.Key += "/"
	}
	return folder, err
}

func (s store) List(ctx context.Context, path string) ([]storage.Object, error) {
	folder, err := s.locateFolder(path)
	if err != nil {
		return nil, err
	}
	var objects []storage.Object
	exists, self, folders := folder.Key == "", folder.String(), map[string]bool{}
	err = s.pages(ctx, folder, func(page Page) error {
		exists = exists || page.FolderExists || len(page.Objects) > 0
		for _, object := range page.Objects {
			// Hadoop marks a folder with an empty object of the folder's own name, so it can come twice.
			if object.IsFolder && !folders[object.Path] {
				objects, folders[object.Path] = append(objects, object), true
			} else if !object.IsFolder && object.Path != self {
				objects = append(objects, object)
			}
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	if !exists {
		return nil, fmt.Errorf("%s: %w", folder, storage.ErrNotFound)
	}
	return objects, nil
}

func (s store) Walk(ctx context.Context, path string, scope storage.Scope, visit storage.Visitor) error {
	folder, err := s.locateFolder(path)
	if err != nil {
		return err
	}
	if folder.Scope = scope; scope == storage.UnlinkedFiles {
		folder.Scope = storage.Files // A bucket has no links.
	}
	prefix := folder.String()
	return s.pages(ctx, folder, func(page Page) error {
		return visit(slices.DeleteFunc(page.Objects, func(object storage.Object) bool {
			marksFolder := !object.IsFolder && object.Size == 0 && strings.HasSuffix(object.Path, "/")
			// Some servers ignore the prefix when they list uploads.
			return marksFolder || object.IsFolder && scope != storage.Children || scope == storage.Uploads && !strings.HasPrefix(object.Path, prefix)
		}))
	})
}

func (s store) pages(ctx context.Context, folder Request, visit func(Page) error) error {
	for token, used := "", map[string]bool{}; !used[token]; {
		used[token] = true
		page, err := send(ctx, s, folder, func(ctx context.Context, folder Request) (Page, error) { return s.protocol.Page(ctx, folder, token) })
		if err != nil {
			return err
		}
		if err := visit(page); err != nil || !page.Truncated {
			return err
		}
		token = page.Next
	}
	return fault.New(fault.Other, "check the server, and any proxy before it",
		"%s: the server cut the listing short and gave no way to continue it", folder)
}
