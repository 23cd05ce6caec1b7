package dial

import (
	"context"
	"errors"

	"github.com/nats-io/nats.go"
)

// Heed runs work, and ends it with the server's objection as soon as that
// refuses something on nc for want of permission. Otherwise such a request only
// times out, since the objection is no answer to it.
func Heed(ctx context.Context, nc *nats.Conn, work func(context.Context) error) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	report := nc.ErrorHandler()
	defer nc.SetErrorHandler(report)
	nc.SetErrorHandler(func(nc *nats.Conn, sub *nats.Subscription, err error) {
		if errors.Is(err, nats.ErrPermissionViolation) {
			cancel(err)
		} else if report != nil {
			report(nc, sub, err)
		}
	})
	err := work(ctx)
	if objection := context.Cause(ctx); err != nil && errors.Is(objection, nats.ErrPermissionViolation) {
		return objection
	}
	return err
}
