package storage

import (
	"context"
	"errors"
	"strings"
)

// ErrCannotList means that a store may bill for what was asked, and has no way to list it.
var ErrCannotList = errors.New("the store cannot list them")

// Scope is what a walk lists.
type Scope int

const (
	// Children are a folder's own files and folders. A folder can come more than once.
	Children Scope = iota
	// UnlinkedFiles are Files without what symbolic links lead to.
	UnlinkedFiles
	// Files are all files below a folder. Those of one subfolder come together.
	Files
	// OldVersions are the replaced and deleted files below a folder that the store still keeps.
	OldVersions
	// Uploads are the unfinished uploads below a folder, each with the size of its parts so far.
	Uploads
)

// Visitor takes one page of a walk, which it must not keep. It may use the store.
type Visitor func(page []Object) error

// Walk visits every file below a folder, one at a time and with memory that does not grow
// with their number. Nothing there is no error. After an error, some files may not have been visited.
func Walk(ctx context.Context, store Store, folder string, visit func(Object) error) error {
	return WalkScope(ctx, store, folder, Files, visit)
}

// WalkScope is Walk for any scope.
func WalkScope(ctx context.Context, store Store, folder string, scope Scope, visit func(Object) error) error {
	return store.Walk(ctx, folder, scope, func(page []Object) error {
		for _, object := range page {
			if err := visit(object); err != nil {
				return err
			}
		}
		return nil
	})
}

// ClassName spells a storage class as Object.StorageClass does, given the store's names for its standard one.
func ClassName(class string, standard ...string) string {
	for _, name := range standard {
		if strings.EqualFold(class, name) {
			return ""
		}
	}
	return strings.ToUpper(class)
}
