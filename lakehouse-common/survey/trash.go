package survey

import (
	"context"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"lakehouse/common/fault"
	"lakehouse/common/storage"
)

var usersTrash = regexp.MustCompile(`^hdfs://[^/]*/user/[^/]+/\.Trash/`)

func inUsersTrash(path string) bool {
	return strings.Contains(path, "/.Trash/") && usersTrash.MatchString(path)
}

// trash finds what was deleted from the roots on HDFS. Hadoop moves a file to
// /user/NAME/.Trash/CHECKPOINT/ followed by its old path.
func (s *survey) trash(ctx context.Context) error {
	byCluster := map[string][]string{}
	for _, root := range slices.Sorted(maps.Keys(s.Roots)) {
		switch storage.Scheme(root) {
		case "hdfs":
			byCluster[serverOf(root)] = append(byCluster[serverOf(root)], root)
		case "viewfs":
			s.noteGap(Gap{Layer: Trash.Layer(), Path: root, Err: fmt.Errorf("the trash behind a mount table: %w", storage.ErrCannotList)})
		}
	}
	for cluster, roots := range byCluster {
		bins := trashBins{heap: s.newHeap(Trash), cluster: cluster, roots: NewFolders(roots...), common: commonFolder(roots)}
		if err := bins.listAll(ctx); err == nil {
			bins.keepAll()
		} else {
			for _, root := range roots {
				s.noteGap(Gap{Layer: Trash.Layer(), Path: root, Err: err})
			}
		}
	}
	return ctx.Err()
}

func commonFolder(roots []string) string {
	common := roots[0]
	for _, root := range roots {
		for common != root && !storage.Holds(common, root) {
			common = Parent(common)
		}
	}
	return common
}

// trashBins are those of one cluster's users.
type trashBins struct {
	heap
	cluster, common string
	roots           Folders
}

func (b trashBins) listAll(ctx context.Context) error {
	homes, err := b.subfolders(ctx, b.cluster+"/user")
	for _, home := range homes {
		// Only its owner and the superuser may open a bin, so refusals are the rule.
		if err := b.list(ctx, home+"/.Trash"); fault.KindOf(err) == fault.Denied {
			b.noteGap(Gap{Layer: Trash.Layer(), Path: home + "/.Trash", Err: err, Partial: true})
		} else if err != nil {
			return err
		}
	}
	return err
}

func (b trashBins) list(ctx context.Context, bin string) error {
	checkpoints, err := b.subfolders(ctx, bin)
	for _, checkpoint := range checkpoints {
		err := each(ctx, b.Store, checkpoint+b.common[len(b.cluster):], storage.Files, func(file storage.Object) {
			file.Path = b.cluster + strings.TrimPrefix(file.Path, checkpoint)
			if root := b.roots.Covering(Parent(file.Path)); root != "" {
				b.add(root, file)
			}
		})
		if err != nil {
			return err
		}
	}
	return err
}

func (b trashBins) subfolders(ctx context.Context, folder string) ([]string, error) {
	paths := Folders{}
	err := each(ctx, b.Store, folder, storage.Children, func(object storage.Object) {
		if object.IsFolder {
			paths[object.Path] = true
		}
	})
	return slices.Sorted(maps.Keys(paths)), err
}
