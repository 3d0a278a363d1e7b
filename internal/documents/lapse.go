package documents

import (
	"context"
	"errors"
	"log/slog"
	"sync/atomic"

	"github.com/switchboard/switchboard/model"
)

type lapseKey struct{}

// Strict is for a caller that must know when a search did without a model that
// was down. lapses returns the first such failure under the returned context.
func Strict(ctx context.Context) (_ context.Context, lapses func() error) {
	first := new(atomic.Pointer[error])
	return context.WithValue(ctx, lapseKey{}, first), func() error {
		if err := first.Load(); err != nil {
			return *err
		}
		return nil
	}
}

// lapse records that a search goes on without one of its models.
func lapse(ctx context.Context, without string, err error) {
	slog.WarnContext(ctx, "searching documents without "+without, "error", err)
	if first, ok := ctx.Value(lapseKey{}).(*atomic.Pointer[error]); ok && !errors.Is(err, model.ErrMalformed) {
		first.CompareAndSwap(nil, &err)
	}
}
