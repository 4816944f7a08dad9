package gcs

import (
	"context"
	"net/http"
	"net/url"
	"strings"

	"lakehouse/common/internal/remote"
	"lakehouse/common/storage/internal/objectstore"
)

// softDeleted starts the tokens of the second listing. No token of Google's has a space.
const softDeleted = "soft deleted "

// oldVersions lists noncurrent versions and then soft-deleted objects, as one request cannot ask for both.
func (p *protocol) oldVersions(ctx context.Context, folder objectstore.Request, token string) (objectstore.Page, error) {
	query := url.Values{"prefix": {folder.Key}}
	token, isSecond := strings.CutPrefix(token, softDeleted)
	if token != "" {
		query.Set("pageToken", token)
	}
	if !isSecond {
		query.Set("versions", "true")
		page, err := p.list(ctx, folder, query, func(item object) bool { return !item.TimeDeleted.IsZero() })
		if !page.Truncated {
			page.Truncated, page.Next = true, softDeleted
		}
		return page, err
	}
	query.Set("softDeleted", "true")
	page, err := p.list(ctx, folder, query, func(item object) bool { return !item.SoftDeleteTime.IsZero() })
	if token == "" && remote.FailureOf(err).Status == http.StatusBadRequest {
		return objectstore.Page{}, nil // The bucket has no soft delete policy.
	}
	page.Next = softDeleted + page.Next
	return page, err
}
