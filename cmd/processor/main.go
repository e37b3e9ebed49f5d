// Command processor is Weir: the service and its tools. It only wires the packages together, a file to a command.
package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"github.com/alecthomas/kong"

	"weir/internal/config"
	"weir/internal/devstack"
	"weir/internal/pipeline"
)

// version is set when a release is built.
var version = "dev"

type cli struct {
	Config  string           `help:"YAML config file." env:"WEIR_CONFIG" placeholder:"FILE"`
	Pprof   string           `help:"Write Go profiles to PREFIX.cpu and PREFIX.heap." env:"WEIR_PPROF" placeholder:"PREFIX" hidden:""`
	Version kong.VersionFlag `help:"Print the version."`

	Dev         devCommand         `cmd:"" help:"Start a local broker, Postgres, ClickHouse and the processor."`
	Run         runCommand         `cmd:"" help:"Run the service: consumer, audit loader and HTTP server."`
	Scan        scanCommand        `cmd:"" help:"Run events through the pipeline in memory, with no services."`
	Send        sendCommand        `cmd:"" help:"Publish events."`
	Tail        tailCommand        `cmd:"" help:"Print committed records as they come."`
	Restore     restoreCommand     `cmd:"" help:"Put a session's originals back into a reply or a tool call."`
	Audit       auditCommand       `cmd:"" help:"Query the audit trail."`
	Explain     explainCommand     `cmd:"" help:"Show what is behind the decision on an event or a text, and what the model saw."`
	Replay      replayCommand      `cmd:"" help:"Show which decisions a candidate policy would change."`
	Doctor      doctorCommand      `cmd:"" help:"Check the servers, permissions, topics and keys, and name each fix."`
	Constraints constraintsCommand `cmd:"" help:"List, add and remove a session's constraints."`
	Knowledge   knowledgeCommand   `cmd:"" help:"Index documents for contexts to draw on."`
	ResetRisk   resetRiskCommand   `cmd:"" help:"Set a session's risk to zero."`
	Redteam     redteamCommand     `cmd:"" help:"Score the injection guard under this config."`
	Policy      policyCommand      `cmd:"" help:"Test the tool policy under this config."`
	Erase       eraseCommand       `cmd:"" help:"Erase a user or a session, and print a verified receipt."`
	Export      exportCommand      `cmd:"" help:"Print all that is stored about a user."`
	Migrate     migrateCommand     `cmd:"" help:"Create or update the topics and tables."`
	Recover     recoverCommand     `cmd:"" help:"Bring restored databases up to what Kafka's readers have seen, publishing nothing."`
	RotateKey   rotateKeyCommand   `cmd:"" help:"Move every stored key from WEIR_FALLBACK_KEY to WEIR_KEY."`
	Health      healthCommand      `cmd:"" help:"Exit with 0 if the local service is ready."`
}

func main() {
	devstack.RunChild()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // a second signal ends the process at once
	var c cli
	parser := kong.Must(&c, kong.Name("processor"), kong.Vars{"version": version}, kong.BindTo(ctx, (*context.Context)(nil)),
		kong.Description("Weir masks personal data, stops prompt injection and compresses context in a stream of chat events."),
		kong.ConfigureHelp(kong.HelpOptions{Compact: true}))
	args := os.Args[1:]
	if len(args) == 0 {
		args = []string{"--help"}
	}
	command, err := parser.Parse(args)
	parser.FatalIfErrorf(err)
	if err := profiled(ctx, c.Pprof, func() error { return command.Run(&c) }); err != nil {
		fmt.Fprintln(os.Stderr, "processor:", err)
		os.Exit(1)
	}
}

// dieOnSignal is for a command that blocks on its input and has nothing to finish.
func dieOnSignal() { signal.Reset(os.Interrupt, syscall.SIGTERM) }

// load reads the config and checks that it has what a command needs. When it names no server at all, the running
// dev stack's are used; they are never mixed with others.
func (c *cli) load(adjust func(*pipeline.Options), needs ...string) (*config.Config, error) {
	settings, err := config.Load(c.Config, os.Getenv, adjust)
	if err != nil || len(needs) == 0 {
		return settings, err
	}
	servers := []string{config.NeedKafka, config.NeedPostgres, config.NeedClickHouse}
	if len(settings.Missing(servers...)) == len(servers) {
		if dev, err := devEnv(); err == nil {
			return config.Load(c.Config, func(name string) string { return cmp.Or(os.Getenv(name), dev[name]) }, adjust)
		}
	}
	if missing := settings.Missing(needs...); missing != nil {
		return nil, errors.New("set " + strings.Join(missing, ", ") + ", or start `processor dev` first")
	}
	return settings, nil
}

func devEnv() (map[string]string, error) {
	dir, err := devstack.DefaultDir()
	if err != nil {
		return nil, err
	}
	return devstack.ReadEnv(dir)
}
