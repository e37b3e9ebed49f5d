//go:build linux

package faults

import (
	"context"
	"fmt"
	"maps"
	"math/rand/v2"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/twmb/franz-go/pkg/kgo"

	"weir/internal/engine"
)

// A reader follows the context and audit topics as a worker would, while the faults happen.
type reader struct {
	mu sync.Mutex
	// read is how far each partition of the context topic is dealt with. audited is the offset after the last rows
	// of each of the audit topic, where a loader that has caught up commits.
	read, audited map[int32]int64
	// samples go to /v1/restore, which is too dear for every placeholder.
	samples chan sample
}

type sample struct {
	*conversation
	placeholder, value string
}

func (s *suite) readAll(ctx context.Context) error {
	client, err := s.newClient(kgo.ConsumeTopics(names.Topics.Context, names.Topics.Audit), kgo.FetchIsolationLevel(kgo.ReadCommitted()),
		kgo.KeepControlRecords(), kgo.FetchMaxWait(500*time.Millisecond), kgo.FetchMaxBytes(8<<20))
	if err != nil {
		return err
	}
	defer client.Close()
	for ctx.Err() == nil {
		read, audited, fresh := map[int32]int64{}, map[int32]int64{}, map[*conversation][]string{}
		for r := range client.PollFetches(ctx).RecordsAll() { // errors pass with the outage that caused them
			if r.Topic == names.Topics.Audit {
				if !r.Attrs.IsControl() {
					audited[r.Partition] = r.Offset + 1
				}
			} else if read[r.Partition] = r.Offset + 1; !r.Attrs.IsControl() {
				if c, placeholders := s.receive(r.Key, r.Value); c == nil {
					s.fail(oneRecord, "the record at %d/%d is of no session of this run", r.Partition, r.Offset)
				} else if len(placeholders) > 0 {
					fresh[c] = append(fresh[c], placeholders...)
				}
			}
		}
		s.restore(ctx, fresh)
		s.reader.mu.Lock()
		maps.Copy(s.reader.read, read)
		maps.Copy(s.reader.audited, audited)
		s.reader.mu.Unlock()
	}
	return nil
}

// restore looks up, in one query, the placeholders that have just appeared. It tries again only while Postgres is down.
func (s *suite) restore(ctx context.Context, fresh map[*conversation][]string) {
	conversations := slices.Collect(maps.Keys(fresh))
	var logs []stored
	if len(fresh) == 0 || await(ctx, "Postgres", func() (err error) {
		logs, err = s.db.logs(ctx, idsOf(conversations))
		return err
	}) != nil {
		return
	}
	for i, c := range conversations {
		id := idOf(c.n)
		vault := &engine.Fold(id, engine.Log{Rows: logs[i].rows}).Vault
		s.locked(func() {
			for _, name := range fresh[c] {
				if value := vault.ByPlaceholder(name); value != nil {
					c.restored[name] = strings.Clone(value.Text) // or it would pin the whole stored row
					select {
					case s.reader.samples <- sample{c, name, value.Text}:
					default:
					}
				} else if c.erasure == nil {
					s.fail(restoresOnReceipt, "%s: Postgres had no %s when its record came", id.Session, name)
				}
			}
		})
	}
}

// restoreSamples asks any instance for a placeholder that has just appeared, 20 times a second at most. An instance
// that is down or refuses with 503 is within its rights.
func (s *suite) restoreSamples(ctx context.Context, stop <-chan struct{}) {
	for sleep(ctx, 50*time.Millisecond) == nil {
		select {
		case <-stop:
			return
		case <-ctx.Done():
		case sample := <-s.reader.samples:
			if running := s.running(); len(running) > 0 {
				s.restoreOverHTTP(ctx, running[rand.IntN(len(running))], sample)
			}
		}
	}
}

func (s *suite) restoreOverHTTP(ctx context.Context, p *instance, c sample) {
	id := idOf(c.n)
	status, body, err := s.request(ctx, p, http.MethodPost, "/v1/restore", fmt.Sprintf(`{"session_id":%q,"tenant":%q,"text":%q}`, id.Session, id.Tenant, c.placeholder))
	var answer struct {
		Text     string   `json:"text"`
		Withheld []string `json:"withheld"`
	}
	s.locked(func() {
		switch c.asked++; {
		case err != nil, status == http.StatusServiceUnavailable, status == http.StatusNotFound && c.erasure != nil:
		case status == http.StatusOK && json.Unmarshal(body, &answer) == nil && (answer.Text == c.value || len(answer.Withheld) == 1):
			c.answered++
		case status != http.StatusOK || c.erasure == nil: // a replayed erase event leaves an empty session for a moment
			s.fail(restoresOnReceipt, "%s: /v1/restore answered %d %s for %s", id.Session, status, body, c.placeholder)
		}
	})
}

// unreceived counts the offsets of the context topic that the reader has not dealt with.
func (s *suite) unreceived(ctx context.Context) (left int64, err error) {
	ends, err := s.ends(ctx, names.Topics.Context)
	s.reader.mu.Lock()
	defer s.reader.mu.Unlock()
	for partition, end := range ends {
		left += max(end-s.reader.read[partition], 0)
	}
	return left, err
}

// unloaded counts the offsets of the audit topic that the reader has seen, and the loaders have not committed.
func (s *suite) unloaded(ctx context.Context) (int64, error) {
	s.reader.mu.Lock()
	ends := maps.Clone(s.reader.audited)
	s.reader.mu.Unlock()
	return s.unread(ctx, auditGroup, names.Topics.Audit, ends)
}

var auditGroup = names.Group + "-audit"

// resumed waits until a worker has read, from every partition, the record of an event that was published after the
// call. So it includes the backlog, and any wait behind an open transaction.
func (s *suite) resumed(ctx context.Context) error {
	const enough = 50 // events, for a few on every partition
	var mark int
	s.locked(func() { mark = s.events })
	return await(ctx, "records of new events", func() (err error) {
		s.locked(func() {
			if s.events < mark+enough {
				err = fmt.Errorf("only %d were published", s.events-mark)
			}
			for partition, sent := range s.sent {
				if sent > mark && s.seen[partition] <= mark {
					err = fmt.Errorf("partition %d has none", partition)
				}
			}
		})
		return err
	})
}
