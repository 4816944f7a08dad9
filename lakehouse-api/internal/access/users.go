// Package access knows the users, and who a token belongs to.
package access

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"time"

	"golang.org/x/crypto/bcrypt"
	"gorm.io/gorm"
	"gorm.io/gorm/clause"

	"lakehouse/api/internal/audit"
	"lakehouse/api/internal/database"
	"lakehouse/api/internal/server"
)

// AdminName is the user that the first start makes.
const AdminName = "admin"

const hashCost = 11

// Service signs users in and out.
type Service struct {
	db         *database.DB
	signingKey []byte
	throttle   *throttle
	now        func() time.Time
}

type user struct {
	ID           int64
	Username     string
	PasswordHash string
	Admin        bool
	CreatedMs    int64
}

func (u user) view() User { return User{ID: u.ID, Username: u.Username, Admin: u.Admin} }

// Open returns the service, making the key that signs tokens on first use.
func Open(ctx context.Context, db *database.DB) (*Service, error) {
	var key string
	err := db.Write(ctx, func(tx *gorm.DB) error {
		if err := tx.Exec("INSERT INTO signing_keys (id, secret) VALUES (1, ?) ON CONFLICT DO NOTHING", rand.Text()+rand.Text()).Error; err != nil {
			return err
		}
		return tx.Raw("SELECT secret FROM signing_keys WHERE id = 1").Scan(&key).Error
	})
	if err != nil {
		return nil, fmt.Errorf("reading the signing key: %w", err)
	}
	return &Service{db: db, signingKey: []byte(key), throttle: newThrottle(db), now: time.Now}, nil
}

// EnsureAdmin makes the administrator if there is none. Given no password it
// makes a random one, and returns it that one time.
func (s *Service) EnsureAdmin(ctx context.Context, password string) (generated string, err error) {
	if _, found, err := s.findUser(ctx, AdminName); err != nil || found {
		return "", err
	}
	if password == "" {
		password = rand.Text()
		generated = password
	}
	hash, err := hashPassword(password)
	if err != nil {
		return "", err
	}
	var created bool
	err = s.db.Write(ctx, func(tx *gorm.DB) error {
		admin := user{Username: AdminName, PasswordHash: hash, Admin: true, CreatedMs: s.now().UnixMilli()}
		result := tx.Clauses(clause.OnConflict{DoNothing: true}).Create(&admin)
		created = result.RowsAffected > 0
		return result.Error
	})
	if err != nil || !created {
		return "", err
	}
	return generated, s.auditLocal(ctx, "create-user", AdminName)
}

// ResetPassword sets a user's password, to a random one if none is given, and
// returns it. It ends all of that user's sessions.
func (s *Service) ResetPassword(ctx context.Context, username, password string) (string, error) {
	account, found, err := s.findUser(ctx, username)
	if err != nil {
		return "", err
	}
	if !found {
		return "", server.NotFound("there is no user %q; the first start of `lakehouse serve` makes %s", username, AdminName)
	}
	if password == "" {
		password = rand.Text()
	}
	if err := s.setPassword(ctx, account, password, ""); err != nil {
		return "", err
	}
	return password, s.auditLocal(ctx, "reset-password", username)
}

func (s *Service) auditLocal(ctx context.Context, action, username string) error {
	return audit.Record(ctx, s.db, audit.Event{Actor: audit.CommandLine, Action: action, Target: "/users/" + username, Outcome: audit.OK})
}

func (s *Service) setPassword(ctx context.Context, account user, password, keepSession string) error {
	hash, err := hashPassword(password)
	if err != nil {
		return err
	}
	return s.db.Write(ctx, func(tx *gorm.DB) error {
		if err := checkUnchanged(tx, account); err != nil {
			return err
		}
		if err := tx.Model(&user{ID: account.ID}).Update("password_hash", hash).Error; err != nil {
			return err
		}
		return tx.Where("user_id = ? AND id_hash <> ?", account.ID, keepSession).Delete(&session{}).Error
	})
}

// checkUnchanged fails if the password has changed since account was read.
// Checking a password is slow, and a reset in that time must not be outlived.
func checkUnchanged(tx *gorm.DB, account user) error {
	// One lock for all users, as a sign-in also deletes the expired sessions of others.
	if err := database.Lock(tx, "sessions"); err != nil {
		return err
	}
	var matches int64
	err := tx.Model(&user{}).Where("id = ? AND password_hash = ?", account.ID, account.PasswordHash).Count(&matches).Error
	if err == nil && matches == 0 {
		return server.Errorf(server.CodeWrongCredentials, "the password has just been changed; try again with the new one")
	}
	return err
}

func (s *Service) findUser(ctx context.Context, username string) (account user, found bool, err error) {
	result := s.db.Read(ctx).Where("username = ?", username).Find(&account)
	return account, result.RowsAffected > 0, result.Error
}

// verify checks a password, subject to the throttle.
func (s *Service) verify(ctx context.Context, username, password string) (account user, correct bool, err error) {
	err = s.throttle.attempt(ctx, server.ClientFrom(ctx).Address, username, s.now, func() (bool, error) {
		var found bool
		if account, found, err = s.findUser(ctx, username); err != nil {
			return false, err
		}
		if !found {
			// The same work is done, so that the time taken does not tell which users exist.
			_, err := hashPassword(password)
			return false, err
		}
		correct = bcrypt.CompareHashAndPassword([]byte(account.PasswordHash), digest(password)) == nil
		return correct, nil
	})
	return account, correct, err
}

func hashPassword(password string) (string, error) {
	hash, err := bcrypt.GenerateFromPassword(digest(password), hashCost)
	return string(hash), err
}

// digest fits a text of any length into the 72 bytes that bcrypt reads.
func digest(text string) []byte {
	sum := sha256.Sum256([]byte(text))
	return base64.RawStdEncoding.AppendEncode(nil, sum[:])
}
