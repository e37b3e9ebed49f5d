package stream

import (
	"context"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"weir/internal/session"
)

// MaxHeld is how many inputs may wait for an LLM while later ones go ahead. Their offsets must fit the 4,096 bytes
// that a broker allows a commit's metadata.
const MaxHeld = 200

const holdsPrefix = "weir-held:"

// holds lets a partition's later inputs be published while earlier ones wait. The committed offset stays at the
// first that waits, and its metadata, in the same transaction, says how far the partition was read and which
// offsets before that are still to do. Whoever takes over skips all the others, so none gets two records.
type holds struct {
	mu         sync.Mutex
	partitions map[int32]*hold
}

type hold struct {
	read int64   // every offset before this is done, but for todo and those that the engine holds
	todo []int64 // inherited, and not fetched again yet
}

func (h *holds) empty() bool {
	h.mu.Lock()
	defer h.mu.Unlock()
	return len(h.partitions) == 0
}

// restore reads the metadata of newly assigned partitions.
func (h *holds) restore(_ context.Context, _ *kgo.Client, response *kmsg.OffsetFetchResponse) error {
	h.mu.Lock()
	defer h.mu.Unlock()
	for _, topic := range response.Topics {
		for _, p := range topic.Partitions {
			if delete(h.partitions, p.Partition); p.Metadata == nil || !strings.HasPrefix(*p.Metadata, holdsPrefix) {
				continue
			}
			var offsets []int64
			for field := range strings.FieldsSeq(strings.TrimPrefix(*p.Metadata, holdsPrefix)) {
				distance, _ := strconv.ParseInt(field, 36, 64)
				offsets = append(offsets, p.Offset+distance)
			}
			if h.partitions == nil {
				h.partitions = map[int32]*hold{}
			}
			if n := len(offsets) - 1; n >= 0 {
				h.partitions[p.Partition] = &hold{offsets[n], offsets[:n]}
			}
		}
	}
	return nil
}

// unfinished returns the fetched records that have not been published already.
func (h *holds) unfinished(partition int32, records []*kgo.Record) []*kgo.Record {
	h.mu.Lock()
	defer h.mu.Unlock()
	p := h.partitions[partition]
	if p == nil || len(records) == 0 {
		return records
	}
	last := records[len(records)-1].Offset
	records = slices.DeleteFunc(slices.Clone(records), func(r *kgo.Record) bool { return r.Offset < p.read && !slices.Contains(p.todo, r.Offset) })
	if p.todo = slices.DeleteFunc(p.todo, func(offset int64) bool { return offset <= last }); last+1 >= p.read {
		delete(h.partitions, partition)
	}
	return records
}

// commit returns a context under which a transaction commits no offset past a held input.
func (h *holds) commit(ctx context.Context, held []session.Position) context.Context {
	return kgo.PreTxnCommitFnContext(ctx, func(request *kmsg.TxnOffsetCommitRequest) error {
		h.mu.Lock()
		defer h.mu.Unlock()
		for _, topic := range request.Topics {
			for i := range topic.Partitions {
				p := &topic.Partitions[i]
				var offsets []int64
				for _, position := range held {
					if position.Partition == p.Partition {
						offsets = append(offsets, position.Offset)
					}
				}
				if inherited := h.partitions[p.Partition]; inherited != nil {
					offsets, p.Offset, p.LeaderEpoch = append(offsets, inherited.todo...), max(p.Offset, inherited.read), -1
				}
				if len(offsets) == 0 {
					continue
				}
				slices.Sort(offsets)
				metadata := holdsPrefix
				for _, offset := range append(offsets, p.Offset) {
					metadata += " " + strconv.FormatInt(offset-offsets[0], 36)
				}
				p.Offset, p.LeaderEpoch, p.Metadata = offsets[0], -1, &metadata
			}
		}
		return nil
	})
}
