package access

import (
	"context"
	"crypto/rand"
	"time"

	"github.com/golang-jwt/jwt/v5"
	"gorm.io/gorm"

	"lakehouse/api/internal/server"
)

const (
	sessionLength = 12 * time.Hour
	issuer        = "lakehouse"
)

type session struct {
	IDHash    string `gorm:"primaryKey"`
	UserID    int64
	ExpiresMs int64
}

func (s *Service) startSession(ctx context.Context, account user) (Session, error) {
	now, id := s.now(), rand.Text()
	expires := now.Add(sessionLength).Truncate(time.Second)
	token, err := jwt.NewWithClaims(jwt.SigningMethodHS256, jwt.RegisteredClaims{
		Issuer: issuer, Subject: account.Username, ID: id, IssuedAt: jwt.NewNumericDate(now), ExpiresAt: jwt.NewNumericDate(expires),
	}).SignedString(s.signingKey)
	if err != nil {
		return Session{}, err
	}
	err = s.db.Write(ctx, func(tx *gorm.DB) error {
		if err := checkUnchanged(tx, account); err != nil {
			return err
		}
		if err := tx.Where("expires_ms < ?", now.UnixMilli()).Delete(&session{}).Error; err != nil {
			return err
		}
		return tx.Create(&session{IDHash: string(digest(id)), UserID: account.ID, ExpiresMs: expires.UnixMilli()}).Error
	})
	return Session{Token: token, ExpiresAt: expires.UTC(), User: account.view()}, err
}

func (s *Service) endSession(ctx context.Context, idHash string) error {
	return s.db.Write(ctx, func(tx *gorm.DB) error {
		return tx.Where("id_hash = ?", idHash).Delete(&session{}).Error
	})
}

// Authenticate implements server.Authenticator.
func (s *Service) Authenticate(ctx context.Context, token string) (server.Principal, error) {
	refusal := server.Errorf(server.CodeUnauthenticated, "the token has expired, was signed out or is not valid; sign in again")
	var claims jwt.RegisteredClaims
	_, err := jwt.ParseWithClaims(token, &claims, func(*jwt.Token) (any, error) { return s.signingKey, nil },
		jwt.WithValidMethods([]string{jwt.SigningMethodHS256.Alg()}), jwt.WithIssuer(issuer),
		jwt.WithExpirationRequired(), jwt.WithStrictDecoding(), jwt.WithTimeFunc(s.now))
	if err != nil {
		return server.Principal{}, refusal
	}
	idHash := string(digest(claims.ID))
	var account user
	found := s.db.Read(ctx).Joins("JOIN sessions ON sessions.user_id = users.id").Where("sessions.id_hash = ?", idHash).Find(&account)
	if found.Error != nil {
		return server.Principal{}, found.Error
	}
	if found.RowsAffected == 0 {
		return server.Principal{}, refusal
	}
	return server.Principal{UserID: account.ID, Username: account.Username, Admin: account.Admin, Session: idHash}, nil
}
