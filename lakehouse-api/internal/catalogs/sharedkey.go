package catalogs

import (
	"context"
	"fmt"
	"slices"

	"gorm.io/gorm"

	"lakehouse/api/internal/database"
	"lakehouse/api/internal/secrets"
)

const (
	sameKeyAdvice = "set " + secrets.KeyVariable + " to the same value on every replica: after a move from SQLite, the contents of " + secrets.KeyFile
	newKeyAdvice  = `To adopt another key, stop every replica, run "INSERT INTO secret_key_check VALUES (1, '') ON CONFLICT (id) DO UPDATE SET fingerprint = ''", ` +
		"and enter the catalogs' secrets again"
)

// CheckSharedKey refuses a replica whose key is not the others'. It could not
// read their secrets, and would save some that they cannot read.
func (s *Service) CheckSharedKey(ctx context.Context) error {
	own, err := s.box.Fingerprint()
	if err != nil {
		return err
	}
	return s.db.Write(ctx, func(tx *gorm.DB) error {
		if err := database.Lock(tx, "secret key"); err != nil {
			return err
		}
		var known []string
		if err := tx.Table("secret_key_check").Pluck("fingerprint", &known).Error; err != nil {
			return err
		}
		switch {
		case len(known) == 0:
			if err := s.checkOpensSavedSecrets(tx); err != nil {
				return err
			}
		case known[0] != own && known[0] != "":
			return fmt.Errorf("this process's secret key is not the one that the database is used with; %s. %s", sameKeyAdvice, newKeyAdvice)
		}
		return tx.Exec("INSERT INTO secret_key_check VALUES (1, ?) ON CONFLICT (id) DO UPDATE SET fingerprint = excluded.fingerprint", own).Error
	})
}

// checkOpensSavedSecrets is for the first start after a move from SQLite.
func (s *Service) checkOpensSavedSecrets(tx *gorm.DB) error {
	var sealed []record
	if err := tx.Where("sealed_secrets <> ''").Find(&sealed).Error; err != nil || len(sealed) == 0 {
		return err
	}
	opens := func(saved record) bool {
		_, err := s.definitionOf(saved)
		return err == nil
	}
	if slices.ContainsFunc(sealed, opens) {
		return nil
	}
	return fmt.Errorf("this process's secret key opens none of the catalogs' saved secrets; %s. %s", sameKeyAdvice, newKeyAdvice)
}
