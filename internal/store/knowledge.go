package store

import (
	"cmp"
	"context"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5"

	"weir/internal/summarize"
)

// AllTenants is the tenant of a collection that every tenant may use.
const AllTenants = "*"

// PutKnowledge replaces a collection with screened passages, each beside the name of its file.
func (s *Store) PutKnowledge(ctx context.Context, tenant, collection string, sources, passages []string) error {
	for i := range passages {
		sources[i], passages[i] = storable(sources[i]), storable(passages[i])
	}
	_, err := s.pool.Exec(ctx, `INSERT INTO knowledge (tenant, collection, sources, passages) VALUES ($1, $2, $3, $4)
		ON CONFLICT (tenant, collection) DO UPDATE SET sources = $3, passages = $4, loaded_at = now()`, tenant, collection, sources, passages)
	return wrap("save knowledge", err)
}

// A Library is the knowledge collections, indexed in memory. Get is safe beside Refresh.
type Library struct {
	shelves atomic.Pointer[map[[2]string]shelf]
}

type shelf struct {
	loadedAt  time.Time
	knowledge *summarize.Knowledge
}

// Get returns a tenant's collection, or nil.
func (l *Library) Get(tenant, collection string) *summarize.Knowledge {
	shelves := *l.shelves.Load()
	return cmp.Or(shelves[[2]string{tenant, collection}].knowledge, shelves[[2]string{AllTenants, collection}].knowledge)
}

// Refresh indexes the collections that have changed. It must succeed once before Get is called.
func (l *Library) Refresh(ctx context.Context, s *Store) error {
	rows, _ := s.pool.Query(ctx, `SELECT tenant, collection, loaded_at FROM knowledge`)
	shelves := map[[2]string]shelf{}
	var name [2]string
	var loadedAt time.Time
	if _, err := pgx.ForEachRow(rows, []any{&name[0], &name[1], &loadedAt}, func() error {
		shelves[name] = shelf{loadedAt: loadedAt}
		return nil
	}); err != nil {
		return wrap("list knowledge", err)
	}
	for name, current := range shelves {
		if old := l.shelves.Load(); old != nil && (*old)[name].loadedAt.Equal(current.loadedAt) {
			shelves[name] = (*old)[name]
			continue
		}
		var sources, passages []string
		err := s.pool.QueryRow(ctx, `SELECT sources, passages FROM knowledge WHERE tenant = $1 AND collection = $2`, name[0], name[1]).Scan(&sources, &passages)
		if err != nil {
			return wrap("load knowledge", err)
		}
		shelves[name] = shelf{current.loadedAt, summarize.NewKnowledge(sources, passages)}
	}
	l.shelves.Store(&shelves)
	return nil
}
