package inventory

import (
	"context"
	"encoding/binary"
	"fmt"
	"os"

	"lakehouse/common/storage"
)

// Listing is the files below a folder. It keeps one block of them in memory and
// the rest in a temporary file, so that a table can be brought up to date between
// being listed and being compared. Once made it is safe for concurrent use.
type Listing struct {
	Folder string

	tail   []listedFile
	spill  *os.File
	blocks []int
}

type listedFile struct {
	path         string
	size         int64
	modifiedMs   int64
	storageClass string
	linked       bool
}

// List lists a folder in full, or fails. It tells progress of each block of files. The caller closes the listing.
func List(ctx context.Context, store storage.Store, folder string, progress func(files, bytes int64)) (*Listing, error) {
	l := &Listing{Folder: folder}
	var bytes int64
	err := storage.Walk(ctx, store, folder, func(object storage.Object) error {
		bytes += object.Size
		l.tail = append(l.tail, listedFile{object.Path, object.Size, object.Modified.UnixMilli(), object.StorageClass, object.Linked})
		if len(l.tail) < BlockSize {
			return nil
		}
		progress(BlockSize, bytes)
		bytes = 0
		return l.spillTail()
	})
	if err != nil {
		l.Close()
		return nil, fmt.Errorf("cannot list %s: %w", folder, err)
	}
	progress(int64(len(l.tail)), bytes)
	return l, nil
}

func (l *Listing) spillTail() (err error) {
	if l.spill == nil {
		if l.spill, err = os.CreateTemp("", "lakehouse-listing-"); err != nil {
			return fmt.Errorf("there is no room for the listing; set TMPDIR to a folder that can be written: %w", err)
		}
		// Where the system allows it, this leaves nothing behind after a crash.
		_ = os.Remove(l.spill.Name())
	}
	block := encodeListed(l.tail)
	l.tail, l.blocks = l.tail[:0], append(l.blocks, len(block))
	_, err = l.spill.Write(block)
	return err
}

// Close frees the temporary file.
func (l *Listing) Close() {
	if l.spill != nil {
		_ = l.spill.Close()
		_ = os.Remove(l.spill.Name())
	}
}

func (l *Listing) each(ctx context.Context, visit func(*listedFile) error) error {
	visitAll := func(files []listedFile) error {
		for i := range files {
			if err := visit(&files[i]); err != nil {
				return err
			}
		}
		return ctx.Err()
	}
	var offset int64
	for _, length := range l.blocks {
		block := make([]byte, length)
		if _, err := l.spill.ReadAt(block, offset); err != nil {
			return err
		}
		offset += int64(length)
		files, err := decodeListed(block)
		if err != nil {
			return err
		}
		if err := visitAll(files); err != nil {
			return err
		}
	}
	return visitAll(l.tail)
}

func encodeListed(files []listedFile) []byte {
	plain := make([]byte, 0, 160*len(files))
	for _, file := range files {
		for _, text := range []string{file.path, file.storageClass} {
			plain = append(binary.AppendVarint(plain, int64(len(text))), text...)
		}
		var linked int64
		if file.linked {
			linked = 1
		}
		for _, number := range []int64{file.size, file.modifiedMs, linked} {
			plain = binary.AppendVarint(plain, number)
		}
	}
	return pack(plain)
}

func decodeListed(block []byte) ([]listedFile, error) {
	r, err := unpack(block)
	if err != nil {
		return nil, err
	}
	text := func() (text string) {
		length := min(r.upTo(len(r.rest)), len(r.rest))
		text, r.rest = string(r.rest[:length]), r.rest[length:]
		return text
	}
	files := make([]listedFile, BlockSize)
	for i := range files {
		files[i] = listedFile{path: text(), storageClass: text(), size: r.number(), modifiedMs: r.number(), linked: r.number() == 1}
	}
	return files, r.err
}
