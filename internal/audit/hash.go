package audit

import (
	"context"
	"encoding/hex"
	"strings"
)

// IsHash reports whether text has the form of an input_hash. Zeros do not: rows without a hash hold them.
func IsHash(text string) bool {
	raw, err := hex.DecodeString(text)
	return err == nil && len(raw) == 16 && strings.Trim(text, "0") != ""
}

// InputHashes returns the "hash" parameter that finds some texts. Each tenant has its own key, so they are hashed
// for the tenant in params, or else for every tenant in the trail. hash is the keyed hash that the pipeline has.
func (db *DB) InputHashes(ctx context.Context, hash func(tenant, purpose, text string) string, params Params, texts ...string) (string, error) {
	tenant, named := params["tenant"]
	tenants := []string{tenant}
	if !named {
		err := db.Query(ctx, `SELECT tenant FROM audit_event_rows GROUP BY tenant HAVING tenant != ''`, func(_ []string, values []any) error {
			tenants = append(tenants, values[0].(string))
			return nil
		})
		if err != nil {
			return "", err
		}
	}
	var hashes []string
	for _, tenant := range tenants {
		for _, text := range texts {
			hashes = append(hashes, hex.EncodeToString([]byte(hash(tenant, "input", text))))
		}
	}
	return strings.Join(hashes, ","), nil
}
