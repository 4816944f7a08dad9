package parallel_test

import (
	"context"
	"strings"
	"testing"

	"lakehouse/common/catalog/internal/parallel"
)

func TestAPanicBecomesAnErrorAndStopsTheRest(t *testing.T) {
	err := parallel.Each(t.Context(), 1000, func(ctx context.Context, index int) error {
		if index == 3 {
			panic("a strange reply")
		}
		if <-ctx.Done(); index > 100 {
			t.Errorf("item %d was started after the panic", index)
		}
		return nil
	})
	if err == nil || !strings.Contains(err.Error(), "a strange reply") {
		t.Errorf("got %v", err)
	}
}
