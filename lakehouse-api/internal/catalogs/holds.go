package catalogs

import (
	"context"
	"crypto/rand"
	"errors"
	"slices"
	"time"

	"gorm.io/gorm"

	"lakehouse/api/internal/database"
	"lakehouse/api/internal/jobs"
)

const (
	holdInterval = 2 * time.Second
	// holdLength lets a replica that crashed come back before its catalogs go.
	holdLength = time.Minute
)

// Follow makes a server's config file the list of configured catalogs. During a
// rolling restart the replicas' files differ, and a catalog that one removed
// would miss the snapshots that expire before another adds it again. So a
// catalog stays while any running replica lists it, and goes after the last.
//
// The caller must call the returned function, which keeps this up until its context ends.
func (s *Service) Follow(ctx context.Context, file []Definition) (keepUp func(context.Context), err error) {
	if !s.db.Shared() {
		return func(context.Context) {}, s.RemoveUnlisted(ctx, file)
	}
	holder := rand.Text()
	if err := s.hold(ctx, holder, file); err != nil {
		return nil, err
	}
	// Another replica may have removed one before it was held.
	if err := s.Configure(ctx, file); err != nil {
		return nil, err
	}
	leaving, err := s.Unlisted(ctx, file)
	if err != nil {
		return nil, err
	}
	if leaving, err = s.removeUnlessHeld(ctx, leaving); err != nil {
		return nil, err
	}
	for _, name := range leaving {
		s.logger.Warn("a catalog is not in this replica's config file, and stays until no running replica lists it", "catalog", name)
	}
	return func(ctx context.Context) { s.keepHolding(ctx, holder, file, leaving) }, nil
}

func (s *Service) keepHolding(ctx context.Context, holder string, file []Definition, leaving []string) {
	trouble := jobs.Complaint{Logger: s.logger, Message: "cannot keep up with the other replicas' config files"}
	for {
		select {
		case <-ctx.Done():
			trouble.Note(s.hold(context.WithoutCancel(ctx), holder, nil))
			return
		case <-time.After(holdInterval):
		}
		err := s.hold(ctx, holder, file)
		if err == nil {
			leaving, err = s.removeUnlessHeld(ctx, leaving)
			err = errors.Join(err, s.restoreMissing(ctx, file))
		}
		if ctx.Err() == nil {
			trouble.Note(err)
		}
	}
}

// restoreMissing adds again what was removed while this replica was frozen or cut off.
func (s *Service) restoreMissing(ctx context.Context, file []Definition) error {
	names, err := s.Names(ctx)
	if err != nil {
		return err
	}
	return s.Configure(ctx, slices.DeleteFunc(slices.Clone(file), func(listed Definition) bool { return slices.Contains(names, listed.Name) }))
}

// hold replaces a replica's holds.
func (s *Service) hold(ctx context.Context, holder string, file []Definition) error {
	return s.db.Brief().Write(ctx, func(tx *gorm.DB) error {
		if err := database.Lock(tx, "catalog holds"); err != nil {
			return err
		}
		now, err := database.Now(tx)
		if err != nil {
			return err
		}
		if err := tx.Exec("DELETE FROM catalog_holds WHERE holder = ? OR until_ms < ?", holder, now.UnixMilli()).Error; err != nil {
			return err
		}
		return database.Load(tx, database.Insert{Table: "catalog_holds", Columns: "holder, catalog, until_ms"}, func(add func(...any)) {
			for _, listed := range file {
				add(holder, listed.Name, now.Add(holdLength).UnixMilli())
			}
		})
	})
}

func isHeld(tx *gorm.DB, name string) (bool, error) {
	now, err := database.Now(tx)
	if err != nil {
		return false, err
	}
	var holds int64
	err = tx.Table("catalog_holds").Where("catalog = ? AND until_ms >= ?", name, now.UnixMilli()).Count(&holds).Error
	return holds > 0, err
}
