package devstack

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

const envFile = "env"

// Env returns the NAME=value pairs that point a processor at this stack.
func (s *Stack) Env() []string {
	return []string{
		"WEIR_KAFKA_BROKERS=" + s.Brokers,
		"WEIR_POSTGRES_URL=" + s.PostgresURL,
		"WEIR_CLICKHOUSE_URL=" + s.ClickHouseURL,
		"WEIR_KEY=" + s.Key,
		"WEIR_HTTP_ADDR=" + s.HTTPAddr,
		"WEIR_API_TOKEN=" + s.APIToken,
	}
}

// WriteEnv publishes Env as DIR/env. Scripts wait for that file, so call it only
// when everything is ready.
func (s *Stack) WriteEnv() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.closed {
		return errClosed
	}
	return writePrivate(s.EnvFile(), []byte(strings.Join(s.Env(), "\n")+"\n"))
}

// EnvFile returns the path that WriteEnv writes.
func (s *Stack) EnvFile() string { return filepath.Join(s.dir, envFile) }

// ReadEnv returns the variables of the stack that is running in dir. A file left
// by a killed stack is refused, since its ports may be someone else's by now.
func ReadEnv(dir string) (map[string]string, error) {
	live, err := held(filepath.Join(dir, lockFile))
	if err != nil {
		return nil, fmt.Errorf("look for a local stack: %w", err)
	}
	if !live {
		return nil, fmt.Errorf("no local stack is running in %s: start one with `processor dev`", dir)
	}
	data, err := os.ReadFile(filepath.Join(dir, envFile))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("the local stack in %s is not ready yet", dir)
	}
	if err != nil {
		return nil, err
	}
	env := make(map[string]string)
	for line := range strings.Lines(string(data)) {
		if name, value, ok := strings.Cut(strings.TrimSpace(line), "="); ok {
			env[name] = value
		}
	}
	return env, nil
}
