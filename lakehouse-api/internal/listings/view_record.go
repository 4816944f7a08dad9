package listings

import (
	"context"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"
	"gorm.io/gorm"

	"lakehouse/common/catalog"
)

const concurrentViews = 8

// The states of a view.
const (
	active    = "active"
	dropped   = "dropped"
	untracked = "untracked"
)

type viewRow struct {
	ID int64
	Named
	State            string
	Format           string
	UUID             string
	MetadataLocation string
	Properties       map[string]string `gorm:"serializer:json"`
	Problem          string
	CurrentNumber    int64
	CurrentDigest    string
	ChangedMs        *int64
}

func (viewRow) TableName() string { return "views" }

// viewPass matches one listing's views with the stored ones.
type viewPass struct {
	*Store
	sighting Sighting
	listed   map[Named]bool
	// Both hold dropped and untracked views too, which carry on if they come back.
	byName map[Named][]viewRow
	byUUID map[string][]viewRow

	mutex sync.Mutex
	found map[int64]bool
	// settled are the names whose view is known, so that any other of that name is gone.
	settled map[Named]bool
	// renamed store the views that were last seen under another name, once every name is settled.
	renamed []func(context.Context) error
}

func (s *Store) recordViews(ctx context.Context, sighting Sighting) error {
	var stored []viewRow
	if err := s.db.Read(ctx).Where("catalog = ?", sighting.Catalog).Order("id DESC").Find(&stored).Error; err != nil {
		return err
	}
	p := &viewPass{
		Store: s, sighting: sighting, listed: map[Named]bool{}, byName: map[Named][]viewRow{}, byUUID: map[string][]viewRow{},
		found: map[int64]bool{}, settled: map[Named]bool{},
	}
	for _, row := range stored {
		p.byName[row.Named] = append(p.byName[row.Named], row)
		p.byUUID[row.UUID] = append(p.byUUID[row.UUID], row)
	}
	var views []catalog.View
	for _, view := range sighting.Listing.Views {
		if named := nameOf(sighting.Catalog, view.Name); !p.listed[named] && sighting.Includes(view.Name) {
			p.listed[named] = true
			views = append(views, view)
		}
	}
	group, groupCtx := errgroup.WithContext(ctx)
	group.SetLimit(concurrentViews)
	for _, view := range views {
		group.Go(func() error { return p.record(groupCtx, view) })
	}
	if err := group.Wait(); err != nil {
		return err
	}
	for _, store := range p.renamed {
		if err := store(ctx); err != nil {
			return err
		}
	}
	return p.endMissing(ctx, stored)
}

func (p *viewPass) record(ctx context.Context, view catalog.View) error {
	named := nameOf(p.sighting.Catalog, view.Name)
	last := viewRow{Named: named, State: active, Format: formatOf(view), Properties: map[string]string{}}
	if i := slices.IndexFunc(p.byName[named], func(row viewRow) bool { return row.State == active }); i >= 0 {
		last = p.byName[named][i]
	}
	if last.isCurrent(view) {
		p.claim(named, last)
		return nil
	}
	loaded, err := loadView(ctx, p.sighting.Files, view, p.Now().UnixMilli())
	if ctx.Err() != nil {
		return ctx.Err()
	}
	if err != nil {
		return p.setProblem(ctx, last, strings.ToValidUTF8(err.Error(), "\ufffd"))
	}
	store := func(ctx context.Context) error {
		row := p.identify(named, loaded.uuid)
		row.Named, row.State, row.Format, row.MetadataLocation = named, active, formatOf(view), view.Pointer.Location
		return p.db.Write(ctx, func(tx *gorm.DB) error { return storeView(tx, row, loaded) })
	}
	if loaded.uuid == "" || loaded.uuid == last.UUID || len(p.byUUID[loaded.uuid]) == 0 {
		return store(ctx)
	}
	p.mutex.Lock()
	defer p.mutex.Unlock()
	p.settled[named], p.renamed = true, append(p.renamed, store)
	return nil
}

func (r viewRow) isCurrent(view catalog.View) bool {
	if r.ID == 0 || r.Problem != "" || view.Err != nil {
		return false
	}
	if formatOf(view) == icebergFormat {
		return r.MetadataLocation == view.Pointer.Location && r.MetadataLocation != ""
	}
	return r.CurrentDigest == engineDigest(view)
}

func (p *viewPass) setProblem(ctx context.Context, row viewRow, problem string) error {
	if row.Problem == problem {
		return nil
	}
	return p.db.Write(ctx, func(tx *gorm.DB) error {
		changed := row
		changed.Problem = problem
		return tx.Save(&changed).Error
	})
}

// identify returns the stored view that now has this name, or a zero row for a
// new one. An engine's own view has no uuid, and is known by its name alone.
func (p *viewPass) identify(named Named, uuid string) viewRow {
	var candidates []viewRow
	for _, row := range p.byName[named] {
		if row.UUID == uuid && row.CurrentNumber > 0 {
			candidates = append(candidates, row)
		}
	}
	if uuid != "" {
		for _, row := range p.byUUID[uuid] {
			if !p.listed[row.Named] || row.State != active || p.isSettled(row.Named) {
				candidates = append(candidates, row)
			}
		}
	}
	for _, row := range p.byName[named] {
		if row.CurrentNumber == 0 {
			candidates = append(candidates, row)
		}
	}
	return p.claim(named, candidates...)
}

func (p *viewPass) isSettled(named Named) bool {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	return p.settled[named]
}

// claim settles a name, and gives it the first of the rows that no other name has.
func (p *viewPass) claim(named Named, rows ...viewRow) viewRow {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	p.settled[named] = true
	for _, row := range rows {
		if !p.found[row.ID] {
			p.found[row.ID] = true
			return row
		}
	}
	return viewRow{}
}

func (p *viewPass) endMissing(ctx context.Context, stored []viewRow) error {
	for _, row := range stored {
		var columns map[string]any
		switch failure := p.sighting.Listing.ViewsErr; {
		case row.State != active || p.found[row.ID]:
		case !p.sighting.Includes(row.inCatalog()):
			columns = map[string]any{"state": untracked, "problem": ""}
		case p.settled[row.Named], !p.listed[row.Named] && p.sighting.Whole && failure == nil:
			columns = map[string]any{"state": dropped, "problem": ""}
		case !p.listed[row.Named] && failure != nil:
			if err := p.setProblem(ctx, row, "the views could not be listed: "+failure.Error()); err != nil {
				return err
			}
		}
		if columns == nil {
			continue
		}
		err := p.db.Write(ctx, func(tx *gorm.DB) error {
			if row.CurrentNumber == 0 {
				return tx.Delete(&viewRow{}, row.ID).Error
			}
			return tx.Model(&viewRow{ID: row.ID}).Updates(columns).Error
		})
		if err != nil {
			return err
		}
	}
	return nil
}
