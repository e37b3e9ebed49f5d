package main

import (
	"context"
	"errors"
	"fmt"
	"os"

	"weir/internal/audit"
	"weir/internal/config"
	"weir/internal/keys"
	"weir/internal/store"
)

// openStore connects to Postgres and brings it up to date.
func openStore(ctx context.Context, settings *config.Config) (*store.Store, error) {
	db, err := store.Open(ctx, settings.Postgres)
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, toolTimeout)
	defer cancel()
	if err := db.Migrate(ctx); err != nil {
		db.Close()
		return nil, err
	}
	return db, nil
}

func unlockStore(ctx context.Context, settings *config.Config) (*store.Store, error) {
	db, err := openStore(ctx, settings)
	if err != nil {
		return nil, err
	}
	if err := db.Unlock(ctx, keys.NewRing(settings.Key, settings.FallbackKey)); err != nil {
		db.Close()
		return nil, err
	}
	return db, nil
}

// unlock starts a command that reads a session and publishes to Kafka.
func (c *cli) unlock(ctx context.Context) (*config.Config, *store.Store, error) {
	settings, err := c.load(nil, config.NeedKafka, config.NeedPostgres, config.NeedKey)
	if err != nil {
		return nil, nil, err
	}
	db, err := unlockStore(ctx, settings)
	return settings, db, err
}

type migrateCommand struct{}

func (migrateCommand) Run(ctx context.Context, c *cli) error {
	settings, err := c.load(nil, config.NeedPostgres, config.NeedClickHouse)
	if err != nil {
		return err
	}
	if err := migrate(ctx, settings); err != nil {
		return err
	}
	fmt.Fprintln(os.Stderr, "up to date")
	return nil
}

func migrate(ctx context.Context, settings *config.Config) error {
	db, err := openStore(ctx, settings)
	if err != nil {
		return err
	}
	db.Close()
	trail, err := audit.Open(settings.ClickHouse.Options)
	if err != nil {
		return err
	}
	defer trail.Close()
	if err := trail.Migrate(ctx); err != nil || len(settings.Kafka.Brokers) == 0 {
		return err
	}
	publisher, _, err := connectKafka(ctx, settings)
	if err == nil {
		publisher.Close()
	}
	return err
}

type rotateKeyCommand struct{}

func (rotateKeyCommand) Run(ctx context.Context, c *cli) error {
	settings, err := c.load(nil, config.NeedPostgres, config.NeedKey)
	if err != nil {
		return err
	} else if settings.FallbackKey == "" {
		return errors.New("put the new key in WEIR_KEY and the old one in WEIR_FALLBACK_KEY")
	}
	db, err := unlockStore(ctx, settings)
	if err != nil {
		return err
	}
	defer db.Close()
	rotated, err := db.Rotate(ctx)
	if err != nil {
		return err
	}
	out := newPrinter()
	return errors.Join(out.row([]string{"sessions_rotated"}, []any{rotated}), out.Close())
}
