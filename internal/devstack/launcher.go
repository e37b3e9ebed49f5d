package devstack

import (
	"context"
	"errors"
	"os"
	"time"
)

// ErrLauncherExited is the cause of a context that WithLauncher cancelled.
var ErrLauncherExited = errors.New("the go command that started this process has exited")

// WithLauncher returns a context that is cancelled when the `go run` that started
// this process dies. The go command passes no signal on, so killing it would
// otherwise leave the whole stack running. Any other parent may exit freely, as a
// shell does after nohup. Call it early, while the parent is still there to be seen.
func WithLauncher(ctx context.Context) (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithCancelCause(ctx)
	if parent := os.Getppid(); processName(parent) == "go" {
		go func() {
			for os.Getppid() == parent {
				select {
				case <-ctx.Done():
					return
				case <-time.After(100 * time.Millisecond):
				}
			}
			cancel(ErrLauncherExited)
		}()
	}
	return ctx, func() { cancel(nil) }
}
