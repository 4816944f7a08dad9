package hdfs

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"lakehouse/common/storage"
	"lakehouse/common/storage/hdfs/internal/wire"
)

func (s *store) List(ctx context.Context, folder string) (objects []storage.Object, _ error) {
	err := s.children(ctx, storage.Identity(folder), func(page []storage.Object) error {
		objects = append(objects, page...)
		return nil
	})
	if err != nil {
		return nil, err
	}
	return objects, nil
}

func (s *store) Walk(ctx context.Context, folder string, scope storage.Scope, visit storage.Visitor) error {
	switch scope {
	case storage.OldVersions:
		return fmt.Errorf("%s: files that only HDFS snapshots keep: %w", folder, storage.ErrCannotList)
	case storage.Uploads:
		return ctx.Err() // A file that is being written is listed like any other.
	}
	var stopped error
	err := s.children(ctx, storage.Identity(folder), func(page []storage.Object) error {
		if scope == storage.Children {
			stopped = visit(page)
		} else {
			stopped = s.descend(ctx, page, visit)
		}
		return stopped
	})
	if stopped != nil || errors.Is(err, storage.ErrNotFound) {
		return stopped
	}
	return err
}

func (s *store) descend(ctx context.Context, page []storage.Object, visit storage.Visitor) error {
	if err := visit(slices.DeleteFunc(slices.Clone(page), func(object storage.Object) bool { return object.IsFolder })); err != nil {
		return err
	}
	for _, object := range page {
		if !object.IsFolder {
			continue
		}
		if err := s.Walk(ctx, object.Path, storage.Files, visit); err != nil {
			return err
		}
	}
	return nil
}

// children puts a mount table's mount points in place of what they hide.
func (s *store) children(ctx context.Context, folder string, visit storage.Visitor) error {
	_, err := at(s, folder, func(holder *cluster, found place) (none struct{}, err error) {
		if holder != nil {
			err = listPages(ctx, holder, folder, found.path, func(page []storage.Object) error {
				return visit(slices.DeleteFunc(page, func(hidden storage.Object) bool { return slices.Contains(found.mounts, hidden.Name()) }))
			})
		}
		if len(found.mounts) == 0 || err != nil && !errors.Is(err, storage.ErrNotFound) {
			return none, err
		}
		var mounts []storage.Object
		for _, name := range found.mounts {
			mounts = append(mounts, storage.Object{Path: storage.Join(folder, name), IsFolder: true})
		}
		return none, visit(mounts)
	})
	return err
}

// The field numbers here are those of ClientNamenodeProtocol.proto and hdfs.proto.
func listPages(ctx context.Context, holder *cluster, folder, inner string, visit storage.Visitor) error {
	for last := ""; ; {
		reply, err := holder.Call(ctx, "getListing", wire.Message{}.WithText(1, inner).WithText(2, last).WithNumber(3, 0))
		if err != nil {
			return err
		}
		page, before := reply.Part(1), last
		if page == nil {
			return storage.ErrNotFound
		}
		var objects []storage.Object
		for _, status := range page.All(1) {
			if last = status.Text(2); last == "" { // A file lists as itself, with no name.
				return storage.ErrNotFound
			}
			objects = append(objects, describe(storage.Join(folder, last), status))
		}
		if err := visit(objects); err != nil || page.Number(2) == 0 {
			return err
		}
		if last == before {
			return errors.New("the name node keeps sending the same page of the listing")
		}
	}
}

// classOf names how a file is kept safe, as that decides how much disk it takes.
func classOf(status wire.Message) string {
	if width, parity, _ := shapeOf(status.Part(17)); width != 0 {
		return fmt.Sprintf("EC_%d_%d", width, parity)
	}
	if copies := status.Number(10); copies > 0 {
		return fmt.Sprintf("REPLICATION_%d", copies)
	}
	return ""
}
