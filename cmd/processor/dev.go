package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"go.uber.org/zap"
	"go.uber.org/zap/zapcore"
	"golang.org/x/sync/errgroup"

	"weir/internal/config"
	"weir/internal/devstack"
)

type devCommand struct {
	Dir        string `help:"Where the data is kept (default: a folder of this user's, which other commands find)." type:"path"`
	StoresOnly bool   `help:"Start the broker and the databases, but no processor." xor:"mode"`
	Demo       bool   `help:"Play a short English and Chinese conversation." xor:"mode"`
}

func (d *devCommand) Run(ctx context.Context, c *cli) (err error) {
	if _, err := config.Load(c.Config, os.Getenv, nil); err != nil { // before any download
		return err
	}
	ctx, cancel := devstack.WithLauncher(ctx)
	defer cancel()
	stack, err := devstack.Start(ctx, devstack.Options{Dir: d.Dir, Progress: os.Stderr})
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, stack.Close()) }()
	own := map[string]string{}
	for _, line := range stack.Env() {
		name, value, _ := strings.Cut(line, "=")
		own[name] = value
	}
	settings, err := config.Load(c.Config, func(name string) string { return cmp.Or(own[name], os.Getenv(name)) }, nil)
	if err != nil {
		return err
	}
	if err := migrate(ctx, settings); err != nil {
		return err
	}
	group, running := errgroup.WithContext(ctx)
	group.Go(func() error {
		select {
		case err := <-stack.Failed():
			return err
		case <-running.Done():
			return nil
		}
	})
	if !d.StoresOnly {
		own := *settings
		own.InstanceID = cmp.Or(own.InstanceID, "dev")
		log := newLogger(own.LogLevel, zapcore.NewConsoleEncoder)
		if own.LogLevel == "info" {
			log = log.WithOptions(zap.WrapCore(func(core zapcore.Core) zapcore.Core { return quietCore{core} }))
		}
		group.Go(func() error { return serve(running, &own, log) })
	}
	group.Go(func() error {
		if err := d.welcome(running, stack, settings); running.Err() == nil {
			return err
		}
		return nil
	})
	return group.Wait()
}

// A quietCore keeps routine lines out of the welcome, but for the one that answers an edit of the config.
type quietCore struct{ zapcore.Core }

func (q quietCore) With(fields []zapcore.Field) zapcore.Core { return quietCore{q.Core.With(fields)} }

func (q quietCore) Check(entry zapcore.Entry, checked *zapcore.CheckedEntry) *zapcore.CheckedEntry {
	if entry.Level < zapcore.WarnLevel && entry.Message != "policy reloaded" {
		return checked
	}
	return q.Core.Check(entry, checked)
}

// welcome waits until all is ready, and says what to try.
func (d *devCommand) welcome(ctx context.Context, stack *devstack.Stack, settings *config.Config) error {
	for !d.StoresOnly && ctx.Err() == nil && checkReady(ctx, settings.HTTP.Addr) != nil {
		time.Sleep(20 * time.Millisecond)
	}
	if err := cmp.Or(ctx.Err(), stack.WriteEnv()); err != nil {
		return err
	}
	if d.Demo {
		if err := demo(ctx, settings); err != nil {
			return err
		}
	}
	self := filepath.Base(os.Args[0])
	if strings.Contains(os.Args[0], "go-build") {
		self = "go run ./cmd/processor"
	} else if strings.ContainsRune(os.Args[0], filepath.Separator) {
		self = os.Args[0]
	}
	fmt.Printf("\nWeir is ready: Kafka at %s, HTTP at %s. Ctrl-C stops it and keeps the data.\n", stack.Brokers, stack.HTTPAddr)
	if !d.StoresOnly {
		fmt.Printf("The console is at http://%s/. Sign in with WEIR_API_TOKEN from %s.\n", stack.HTTPAddr, stack.EnvFile())
	}
	fmt.Print("In another terminal, try:\n\n")
	if d.Dir != "" || os.Getenv("WEIR_DEV_DIR") != "" {
		fmt.Printf("  export WEIR_DEV_DIR='%s'\n", strings.ReplaceAll(filepath.Dir(stack.EnvFile()), "'", `'\''`))
	}
	if d.StoresOnly {
		fmt.Printf("  %s run\n", self)
	}
	fmt.Printf(`  %[1]s send --text "I'm allergic to peanuts. Mail me at ana@example.com"
  %[1]s restore --session text --text "Sent to [EMAIL_ADDRESS_1]"
  %[1]s explain --session text
  %[1]s audit session text
  %[1]s tail --from-start
`, self)
	return nil
}
