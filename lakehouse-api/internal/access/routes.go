package access

import (
	"context"
	"net/http"

	"lakehouse/api/internal/server"
)

type loginOutput struct {
	Cookie http.Cookie `header:"Set-Cookie"`
	Body   Session
}

type logoutOutput struct {
	Cookie http.Cookie `header:"Set-Cookie"`
}

// Register adds the sign-in routes.
func (s *Service) Register(api *server.API) {
	const tag = "Sign-in"
	server.Register(api, server.Route{
		ID: "login", Method: http.MethodPost, Path: "/auth/login", Tag: tag, Permission: server.Public,
		Summary: "Sign in",
	}, s.login)
	server.Register(api, server.Route{
		ID: "logout", Method: http.MethodPost, Path: "/auth/logout", Tag: tag, Permission: server.SignedIn,
		Summary: "Sign out, which revokes the token",
	}, s.logout)
	server.JSON(api, server.Route{
		ID: "get-me", Method: http.MethodGet, Path: "/auth/me", Tag: tag, Permission: server.SignedIn,
		Summary: "Get the signed-in user",
	}, me)
	server.Register(api, server.Route{
		ID: "change-password", Method: http.MethodPost, Path: "/auth/password", Tag: tag, Permission: server.SignedIn,
		Summary: "Change your password, which ends your other sessions",
	}, s.changePassword)
}

func (s *Service) login(ctx context.Context, input *server.Body[Credentials]) (*loginOutput, error) {
	account, correct, err := s.verify(ctx, input.Body.Username, input.Body.Password)
	if err != nil {
		return nil, err
	}
	// A name that is nobody's is not recorded: it may be a password in the wrong box.
	server.NoteActor(ctx, account.Username)
	if !correct {
		return nil, server.Errorf(server.CodeWrongCredentials, "the username or the password is wrong")
	}
	started, err := s.startSession(ctx, account)
	if err != nil {
		return nil, err
	}
	return &loginOutput{Cookie: sessionCookie(ctx, started.Token, int(sessionLength.Seconds())), Body: started}, nil
}

func (s *Service) logout(ctx context.Context, _ *struct{}) (*logoutOutput, error) {
	principal, _ := server.PrincipalFrom(ctx)
	return &logoutOutput{Cookie: sessionCookie(ctx, "", -1)}, s.endSession(ctx, principal.Session)
}

func me(ctx context.Context, _ *struct{}) (User, error) {
	principal, _ := server.PrincipalFrom(ctx)
	return User{ID: principal.UserID, Username: principal.Username, Admin: principal.Admin}, nil
}

func (s *Service) changePassword(ctx context.Context, input *server.Body[PasswordChange]) (*struct{}, error) {
	principal, _ := server.PrincipalFrom(ctx)
	account, correct, err := s.verify(ctx, principal.Username, input.Body.CurrentPassword)
	if err != nil {
		return nil, err
	}
	if !correct {
		return nil, server.Invalid("body.current_password", "the current password is wrong")
	}
	return &struct{}{}, s.setPassword(ctx, account, input.Body.NewPassword, principal.Session)
}

// sessionCookie is Secure only over HTTPS, because a browser would otherwise drop it.
func sessionCookie(ctx context.Context, token string, maxAge int) http.Cookie {
	return http.Cookie{
		Name: server.SessionCookie, Value: token, Path: server.Prefix, MaxAge: maxAge,
		HttpOnly: true, SameSite: http.SameSiteStrictMode, Secure: server.ClientFrom(ctx).HTTPS,
	}
}
