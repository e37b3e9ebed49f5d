package audit

import "context"

// Granted reports whether the user has a privilege, as GRANT writes it, under the connection's own settings.
func (db *DB) Granted(ctx context.Context, privilege string) (granted bool, err error) {
	err = db.conn.QueryRow(ctx, "CHECK GRANT "+privilege).Scan(&granted)
	return granted, err
}
