package catalogs

import (
	"cmp"
	"context"

	"gorm.io/gorm"
)

// Remove stops collecting a catalog and charging for its tables. Their history stays.
func (s *Service) Remove(ctx context.Context, name string) error {
	ctx = context.WithoutCancel(ctx)
	err := s.db.Write(ctx, func(tx *gorm.DB) error {
		saved, found, err := findToChange(tx, name)
		if err == nil && !found {
			err = notFound(name)
		}
		if err := cmp.Or(err, saved.checkEditable()); err != nil {
			return err
		}
		return saved.hide(tx)
	})
	if err != nil {
		return err
	}
	return s.finishRemoval(ctx, name)
}

// hide begins a removal. No new sweep can open the catalog after it.
func (r *record) hide(tx *gorm.DB) error {
	return tx.Model(r).Update("removing", true).Error
}

// finishRemoval waits for the last sweep to stop, which would otherwise track the tables again.
func (s *Service) finishRemoval(ctx context.Context, name string) error {
	if err := s.queue.CancelAll(ctx, name); err != nil {
		return err
	}
	if err := s.ledger.Untrack(ctx, name); err != nil {
		return err
	}
	return s.db.Write(ctx, func(tx *gorm.DB) error {
		if err := lock(tx, name); err != nil {
			return err
		}
		return tx.Where("removing").Delete(&record{Name: name}).Error
	})
}
