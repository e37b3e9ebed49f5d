package doctor

import (
	"context"
	"errors"
	"fmt"

	"weir/internal/config"
	"weir/internal/engine"
	"weir/internal/keys"
	"weir/internal/replay"
	"weir/internal/store"
	"weir/internal/stream"
)

// examineState looks for published records that Postgres has no rows for, as after a restore or a failover.
func examineState(ctx context.Context, e *exam) {
	if e.Missing(config.NeedKafka, config.NeedPostgres, config.NeedKey) != nil {
		return
	}
	admin, err := stream.NewAdmin(e.Kafka.Options)
	if err != nil {
		return
	}
	defer admin.Close()
	e.run(ctx, "postgres.state", func(ctx context.Context) (string, error) {
		const fix = "stop every instance, and run `processor recover` as in docs/runbook.md"
		db, err := store.Peek(ctx, e.Postgres, keys.NewRing(e.Key, e.FallbackKey))
		if err == nil {
			defer db.Close()
		}
		var records []engine.Raw
		readErr := admin.Ping(ctx)
		if readErr == nil && (err == nil || errors.Is(err, store.ErrUnused)) {
			records, readErr = latest(ctx, admin, e.Kafka.Topics.Context)
		}
		if errors.Is(err, store.ErrUnused) && len(records) > 0 {
			e.fail("Postgres is empty, and "+e.Kafka.Topics.Context+" has records", "restore Postgres or correct WEIR_POSTGRES_URL, then "+fix)
			return "", nil
		} else if err != nil || readErr != nil { // the other checks say why
			e.skip(e.check, "it needs both servers set up, and the key")
			return "", nil
		}
		topic := replay.Topic{Store: db, Retention: e.Retention}
		verdict, err := topic.Verify(ctx, func(yield func([]engine.Raw, error) bool) { yield(records, nil) }, nil)
		behind := 0
		for _, m := range verdict.Mismatches {
			if !m.Revoked {
				behind++
			}
		}
		if behind > 0 {
			e.fail(fmt.Sprintf("%d sessions have published records that Postgres lacks, so their placeholders would be reused", behind), fix)
		}
		return fmt.Sprintf("it has the rows of %d recent records", verdict.Verified), err
	})
}
