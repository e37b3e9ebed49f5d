package devstack

import (
	"crypto/rand"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
)

const secretsFile = "secrets.json"

type secrets struct {
	Key              string `json:"key"`
	APIToken         string `json:"api_token"`
	PostgresPassword string `json:"postgres_password"`
}

// loadSecrets generates the secrets on first use. It never replaces them: a new
// key could not open what the old one sealed.
func loadSecrets(dir string) (secrets, error) {
	path := filepath.Join(dir, secretsFile)
	var s secrets
	data, err := os.ReadFile(path)
	switch {
	case errors.Is(err, fs.ErrNotExist) && exists(filepath.Join(dir, Postgres.String(), clusterDir)):
		return s, fmt.Errorf("%s is missing: restore it, or delete %s to start afresh", path, dir)
	case errors.Is(err, fs.ErrNotExist):
		key := make([]byte, 32)
		_, _ = rand.Read(key) // never fails
		s = secrets{Key: base64.StdEncoding.EncodeToString(key), APIToken: rand.Text(), PostgresPassword: rand.Text()}
		if data, err = json.Marshal(s); err != nil {
			return s, err
		}
		return s, writePrivate(path, data)
	case err != nil:
		return s, err
	case json.Unmarshal(data, &s) != nil || s.Key == "" || s.APIToken == "" || s.PostgresPassword == "":
		return s, fmt.Errorf("%s is damaged: restore it, or delete %s to start afresh", path, dir)
	}
	return s, nil
}
