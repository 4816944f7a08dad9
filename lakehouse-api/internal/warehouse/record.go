package warehouse

import (
	"errors"
	"maps"
	"slices"
	"strings"

	"lakehouse/api/internal/database"
	"lakehouse/api/internal/usage"
	"lakehouse/common/survey"
)

var errInsidePile = errors.New("another catalog's scan has just counted it as part of a larger folder; scan again")

type pileKey struct {
	kind survey.Kind
	path string
}

// record replaces the piles under the roots with those found, but for those that a gap leaves in doubt.
func (s *scan) record(b *book, result survey.Result, finishedMs int64) error {
	var rows []pileRow
	if err := b.tx.Order("id").Find(&rows).Error; err != nil {
		return err
	}
	s.noteSeen(rows)
	result.Gaps = append(result.Gaps, s.overtaken(rows)...)
	inDoubt, roots := doubted(result, rows), s.rootFolders()
	known := make(map[pileKey]pileRow, len(rows))
	for _, row := range rows {
		known[pileKey{row.Kind, row.Path}] = row
	}
	balances, err := b.balances()
	if err != nil {
		return err
	}
	// A scan that began later and ended sooner knows better.
	isOurs := func(kind survey.Kind, path string) bool {
		root := roots.Covering(path)
		return root != "" && s.countedMs[root] <= s.startedMs && !inDoubt(kind, path)
	}
	var listed []pileRow
	settle := func(row pileRow, found *survey.Pile) {
		s.bookChange(b, row, found, balances[row.ID], s.countedMs[roots.Covering(row.Path)])
		listed = append(listed, s.describe(row, found))
	}
	for _, found := range result.Piles {
		key := pileKey{found.Kind, found.Path}
		if !isOurs(found.Kind, found.Path) {
			continue
		}
		row, exists := known[key]
		if delete(known, key); !exists {
			if row, err = s.create(b, found); err != nil {
				return err
			}
		}
		settle(row, found)
	}
	for _, row := range known {
		if row.EndedMs == nil && isOurs(row.Kind, row.Path) {
			settle(row, &survey.Pile{})
		}
	}
	if err := storePiles(b, listed); err != nil {
		return err
	}
	// A sweep may have taken up a table while its folder was being listed.
	if err := cede(b, b.tx); err != nil {
		return err
	}
	return s.storeScan(b.tx, result.Gaps, finishedMs)
}

// overtaken finds the roots that a scan which ran at the same time has put inside a pile.
func (s *scan) overtaken(rows []pileRow) (gaps []survey.Gap) {
	above := survey.Above(slices.Collect(maps.Keys(s.Roots)))
	for _, row := range rows {
		if row.EndedMs == nil && !row.Shallow && above[row.Path] {
			gaps = append(gaps, survey.Gap{Layer: row.Kind.Layer(), Path: row.Path, Err: errInsidePile})
		}
	}
	return gaps
}

// doubted returns a test for the piles that must stay as they are. A pile that holds a gap
// cannot be counted, and then neither can anything inside it: it may have counted that already.
func doubted(result survey.Result, rows []pileRow) func(survey.Kind, string) bool {
	gaps := map[survey.Layer][]string{}
	for _, gap := range result.Gaps {
		if !gap.Partial {
			gaps[gap.Layer] = append(gaps[gap.Layer], gap.Path)
		}
	}
	frozen, above := map[survey.Layer]survey.Folders{}, map[survey.Layer]survey.Folders{}
	for layer, paths := range gaps {
		frozen[layer], above[layer] = survey.NewFolders(paths...), survey.Above(paths)
	}
	spread := func(kind survey.Kind, path string, shallow bool) {
		if !shallow && above[kind.Layer()][path] {
			frozen[kind.Layer()][path] = true
		}
	}
	for _, row := range rows {
		if row.EndedMs == nil {
			spread(row.Kind, row.Path, row.Shallow)
		}
	}
	for _, pile := range result.Piles {
		spread(pile.Kind, pile.Path, pile.Shallow)
	}
	return func(kind survey.Kind, path string) bool { return frozen[kind.Layer()].Covering(path) != "" }
}

// bookChange charges bytes only for time in which they are known to have been there and nobody's.
// So what is gone went at the last scan that saw it, and what moved from a table or another pile is never in both.
func (s *scan) bookChange(b *book, row pileRow, found *survey.Pile, held map[string]int64, countedMs int64) {
	earliestMs := countedMs
	for folder := found.Path; folder != ""; folder = survey.Parent(folder) {
		earliestMs = max(earliestMs, s.endedMs[folder])
	}
	if found.Kind.Layer() != survey.Files || s.nearTableFiles(found.Path) {
		earliestMs = s.startedMs
	}
	older := map[string]int64{}
	for class, bytes := range held {
		older[class] = -bytes
	}
	for key, batch := range found.Batches {
		if batch.ByMs <= row.SeenMs {
			older[key.StorageClass] += batch.Bytes
		} else {
			b.add(row.ID, key.StorageClass, min(max(batch.ByMs, earliestMs), s.startedMs), batch.Bytes)
		}
	}
	for class, bytes := range older {
		if bytes < 0 {
			b.add(row.ID, class, row.SeenMs, bytes)
		} else {
			b.add(row.ID, class, min(earliestMs, s.startedMs), bytes)
		}
	}
}

func (s *scan) create(b *book, found *survey.Pile) (row pileRow, err error) {
	row = pileRow{Kind: found.Kind, Path: found.Path, Catalog: s.catalog, EndedMs: &s.startedMs}
	if row.Prefix, err = usage.PrefixOf(b.tx, found.Path); err == nil {
		err = b.tx.Create(&row).Error
	}
	return row, err
}

func (s *scan) describe(row pileRow, found *survey.Pile) pileRow {
	row.Catalog, row.SeenMs, row.Bytes, row.Files = s.catalog, s.startedMs, found.Bytes, found.Files
	if found.Files == 0 {
		row.EndedMs = &s.startedMs
		return row
	}
	row.Shallow, row.Name, row.Format, row.NewestMs = found.Shallow, found.Name, found.Format, found.NewestMs
	row.SearchName, row.EndedMs, row.CededDay, row.TableID = strings.ToLower(row.Path+" "+row.Name), nil, nil, nil
	if found.TableID != 0 {
		row.TableID = &found.TableID
	}
	return row
}

func storePiles(b *book, rows []pileRow) error {
	err := database.Repeat(b.tx, `
		UPDATE other_piles SET catalog = ?, seen_ms = ?, ended_ms = ?, bytes = ?, files = ?, shallow = ?,
			name = ?, format = ?, newest_ms = ?, search_name = ?, table_id = ?, ceded_day = NULL
		WHERE id = ?`, func(exec func(...any)) {
		for _, row := range rows {
			exec(row.Catalog, row.SeenMs, row.EndedMs, row.Bytes, row.Files, row.Shallow, row.Name, row.Format, row.NewestMs, row.SearchName, row.TableID, row.ID)
		}
	})
	if err != nil {
		return err
	}
	return b.flush()
}
