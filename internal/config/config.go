// Package config turns one YAML file and the environment into each package's own options, and reports every
// mistake in them at once.
package config

import (
	"bytes"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"reflect"
	"slices"
	"strings"
	"time"

	"go.uber.org/zap/zapcore"
	"go.yaml.in/yaml/v4"

	"weir/internal/api"
	"weir/internal/audit"
	"weir/internal/auth"
	"weir/internal/keys"
	"weir/internal/llm"
	"weir/internal/pipeline"
	"weir/internal/store"
	"weir/internal/stream"
	"weir/internal/trace"
)

// Config is all the settings. docs/config.md describes each.
type Config struct {
	Key         string        `yaml:"key"`
	FallbackKey string        `yaml:"fallback_key"`
	InstanceID  string        `yaml:"instance_id"`
	LogLevel    string        `yaml:"log_level"`
	CacheMB     int           `yaml:"cache_mb"`
	Retention   time.Duration `yaml:"retention"`
	Auth        auth.Options  `yaml:"auth"`
	HTTP        struct {
		Addr string `yaml:"addr"`
	} `yaml:"http"`
	API   api.Settings `yaml:"api"`
	Kafka struct {
		stream.Options `yaml:",inline"`
		Files          TLS `yaml:"tls"`
	} `yaml:"kafka"`
	Postgres   store.Options `yaml:"postgres"`
	ClickHouse struct {
		audit.Options `yaml:",inline"`
		Files         TLS `yaml:"tls"`
	} `yaml:"clickhouse"`
	LLM     llm.Options      `yaml:"llm"`
	Tracing trace.Options    `yaml:"tracing"`
	Policy  pipeline.Options `yaml:",inline"`
	Rollout Rollout          `yaml:"rollout"`

	// Pipeline is the checked Policy, with any candidate.
	Pipeline *pipeline.Pipeline `yaml:"-"`
	// Verifier is the checked Auth, or nil when events need no token.
	Verifier *auth.Verifier `yaml:"-"`
	Source   Source         `yaml:"-"`
}

// TLS names the files of a connection's certificates. Naming any turns TLS on.
type TLS struct {
	Enabled    bool   `yaml:"enabled"`
	CA         string `yaml:"ca"`
	Cert       string `yaml:"cert"`
	Key        string `yaml:"key"`
	ServerName string `yaml:"server_name"`
}

func defaults() *Config {
	c := &Config{LogLevel: "info", CacheMB: 64, Retention: 90 * 24 * time.Hour, API: api.Defaults(), Auth: auth.Defaults(), LLM: llm.Defaults(), Policy: pipeline.Defaults()}
	c.HTTP.Addr, c.Kafka.Options = "127.0.0.1:8080", stream.Defaults()
	return c
}

// Load reads a file, unless path is "", and then the variables that getenv gives. adjust, if not nil, has the last
// word on the policy.
func Load(path string, getenv func(string) string, adjust func(*pipeline.Options)) (*Config, error) {
	source := Source{Path: path, getenv: getenv, adjust: adjust, Texts: Texts{}}
	c, mistakes, err := source.decode(path)
	if err != nil {
		return nil, err
	}
	c.Source, mistakes = source, append(mistakes, c.check()...)
	if c.Pipeline, err = source.compile(c, c.LLM); err != nil || mistakes != nil {
		return nil, listed(append(mistakes, err))
	}
	return c, nil
}

func listed(mistakes []error) error {
	return fmt.Errorf("the config has mistakes:\n  %s", strings.ReplaceAll(errors.Join(mistakes...).Error(), "\n", "\n  "))
}

// decode reads one file and the environment.
func (s Source) decode(path string) (c *Config, mistakes []error, err error) {
	c, d := defaults(), &decoder{getenv: s.getenv}
	var root *yaml.Node
	if path != "" {
		text, err := s.read(path)
		if err != nil {
			return nil, nil, fmt.Errorf("read the config: %w", err)
		}
		if root, err = parse([]byte(text)); err != nil {
			return nil, nil, fmt.Errorf("%s: %w", path, err)
		}
	}
	d.decode(root, reflect.ValueOf(c).Elem(), "")
	return c, d.mistakes, nil
}

func parse(text []byte) (*yaml.Node, error) {
	loader, err := yaml.NewLoader(bytes.NewReader(text))
	if err != nil {
		return nil, err
	}
	var root *yaml.Node
	for {
		var document yaml.Node
		if err := loader.Load(&document); errors.Is(err, io.EOF) {
			return root, nil
		} else if err != nil {
			if place, _, quotes := strings.Cut(err.Error(), "unknown anchor"); quotes {
				err = errors.New(place + "a value starts with * and names no anchor: quote it")
			}
			return nil, err
		}
		if len(document.Content) == 0 || isNull(document.Content[0]) {
			continue
		}
		if root != nil {
			return nil, fmt.Errorf("line %d: a second YAML document would be ignored; join the two", document.Line)
		}
		root = document.Content[0]
	}
}

func (c *Config) check() []error {
	var mistakes []error
	unless := func(ok bool, format string, args ...any) {
		if !ok {
			mistakes = append(mistakes, fmt.Errorf(format, args...))
		}
	}
	unless(c.Key == "" || len(c.Key) >= keys.MinLength, "key (WEIR_KEY) is too short: use %d or more random characters, as from `openssl rand -base64 32`", keys.MinLength)
	_, err := zapcore.ParseLevel(c.LogLevel)
	unless(err == nil, "log_level is %q: use one of debug, info, warn, error", c.LogLevel)
	unless(c.CacheMB > 0, "cache_mb is %d: use 1 or more", c.CacheMB)
	_, _, err = net.SplitHostPort(c.HTTP.Addr)
	unless(err == nil, "http.addr is %q: use host:port", c.HTTP.Addr)
	unless(!strings.ContainsFunc(c.InstanceID, unfitForID) && len(c.InstanceID) <= 200, "instance_id is %q: use letters, digits, dots, dashes and underscores", c.InstanceID)
	c.Kafka.TLS, err = c.Kafka.Files.load()
	unless(err == nil, "kafka.tls: %w", err)
	c.ClickHouse.TLS, err = c.ClickHouse.Files.load()
	unless(err == nil, "clickhouse.tls: %w", err)
	mistakes = slices.Concat(mistakes, c.API.Check(), c.Kafka.Check(), c.LLM.Check(), c.Tracing.Check())
	unless(c.Retention >= time.Second, "retention is %v: use 1s or more", c.Retention)
	c.Verifier, err = auth.New(c.Auth)
	unless(err == nil, "%w", err)
	return mistakes
}

// unfitForID reports whether Kafka refuses a character in a member's ID.
func unfitForID(r rune) bool {
	return !strings.ContainsRune("abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._-", r)
}

func (t TLS) load() (*tls.Config, error) {
	if t == (TLS{}) {
		return nil, nil
	}
	if slices.ContainsFunc([]string{t.CA, t.Cert, t.Key}, func(name string) bool { return strings.Contains(name, "-----BEGIN") }) {
		return nil, errors.New("ca, cert and key name files; save the PEM text in one")
	}
	config := &tls.Config{MinVersion: tls.VersionTLS12, ServerName: t.ServerName}
	if t.CA != "" {
		pem, err := os.ReadFile(t.CA)
		if err != nil {
			return nil, err
		}
		if config.RootCAs = x509.NewCertPool(); !config.RootCAs.AppendCertsFromPEM(pem) {
			return nil, fmt.Errorf("%s holds no PEM certificate", t.CA)
		}
	}
	if (t.Cert == "") != (t.Key == "") {
		return nil, errors.New("cert and key go together")
	} else if t.Cert != "" {
		pair, err := tls.LoadX509KeyPair(t.Cert, t.Key)
		if err != nil {
			return nil, err
		}
		config.Certificates = []tls.Certificate{pair}
	}
	return config, nil
}

// The settings that a command may need, by their variables.
const (
	NeedKafka      = "WEIR_KAFKA_BROKERS"
	NeedPostgres   = "WEIR_POSTGRES_URL"
	NeedClickHouse = "WEIR_CLICKHOUSE_URL"
	NeedKey        = "WEIR_KEY"
)

// Missing returns those of the needs that are not set.
func (c *Config) Missing(needs ...string) (missing []string) {
	set := map[string]bool{NeedKafka: len(c.Kafka.Brokers) > 0, NeedPostgres: c.Postgres.URL != "", NeedClickHouse: c.ClickHouse.URL != "", NeedKey: c.Key != ""}
	for _, need := range needs {
		if !set[need] {
			missing = append(missing, need)
		}
	}
	return missing
}
