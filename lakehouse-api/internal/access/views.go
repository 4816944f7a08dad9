package access

import "time"

// Credentials is the body that signs in.
type Credentials struct {
	Username string `json:"username" maxLength:"256"`
	Password string `json:"password" maxLength:"1024"`
}

// Session is a sign-in.
type Session struct {
	Token     string    `json:"token" doc:"Send it as Authorization: Bearer. Browsers use the cookie instead."`
	ExpiresAt time.Time `json:"expires_at"`
	User      User      `json:"user"`
}

// User is someone who can sign in.
type User struct {
	ID       int64  `json:"id"`
	Username string `json:"username"`
	Admin    bool   `json:"admin"`
}

// PasswordChange is the body that changes the caller's own password.
type PasswordChange struct {
	CurrentPassword string `json:"current_password" maxLength:"1024"`
	NewPassword     string `json:"new_password" minLength:"8" maxLength:"1024"`
}
