package stream

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync/atomic"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"
	"go.uber.org/zap"

	"weir/internal/engine"
)

const (
	// pollRecords bounds a transaction. It is worked in pieces, so that Postgres and the broker take one piece while
	// the next is screened.
	pollRecords  = 8192
	pieceRecords = 2048
	pieceBytes   = 4 << 20
	// A small commit is followed by a pause, since a produce that comes before the broker has written the commit's
	// markers waits out a 20 ms back-off inside it. The pause grows with the commit's own time, which also gives a
	// busy broker fewer transactions.
	leastPause, mostPause = 2 * time.Millisecond, 6 * time.Millisecond
	refetchTime           = 2 * time.Millisecond
	smallCommit           = 256
	advisedPiece          = 256
)

// poll waits for inputs, for an LLM's answer about a held one, or for ctx to end.
func (m *member) poll(ctx context.Context) ([]engine.Raw, error) {
	limit, waiting := pollRecords, time.Now()
	if m.Engine.Advisor != nil {
		limit = advisedPiece // one piece, so that any wait for answers comes before the transaction begins
		var cancel context.CancelFunc
		ctx, cancel = context.WithCancel(ctx)
		woken := make(chan struct{})
		defer func() { cancel(); <-woken }()
		go func() {
			defer close(woken)
			select {
			case <-m.Engine.Wake():
				cancel()
			case <-ctx.Done():
			}
		}()
	}
	fetches := m.session.PollRecords(ctx, limit)
	// What was buffered was fetched when the last transaction began. One more fetch gets the events that came
	// during it, which would otherwise wait for a whole transaction more.
	if n := fetches.NumRecords(); 0 < n && n < min(smallCommit, limit) && time.Since(waiting) < refetchTime/2 {
		brief, cancel := context.WithTimeout(ctx, refetchTime)
		fetches = append(fetches, m.session.PollRecords(brief, limit-n)...)
		cancel()
	}
	for _, failure := range fetches.Errors() {
		if loss := new(kgo.ErrDataLoss); errors.As(failure.Err, &loss) {
			m.Log.Error("the broker lost events that it had acknowledged", zap.Error(loss))
		} else if !errors.Is(failure.Err, context.Canceled) && !errors.Is(failure.Err, context.DeadlineExceeded) {
			return nil, fmt.Errorf("fetch events: %w", failure.Err)
		}
	}
	clear(m.raws)
	raws := m.raws[:0]
	defer func() { m.raws = raws }()
	for _, fetch := range fetches {
		for _, topic := range fetch.Topics {
			for _, partition := range topic.Partitions {
				if n := len(partition.Records); n > 0 {
					m.Lag(partition.Partition, max(partition.LastStableOffset-partition.Records[n-1].Offset-1, 0))
				}
				for _, r := range m.holds.unfinished(partition.Partition, partition.Records) {
					raws = append(raws, rawOf(r, topicNumber(topic.TopicID)))
				}
			}
		}
	}
	return raws, nil
}

// transact processes inputs and commits the result. After an error, reusable says that the transaction is known
// to be aborted and the client is back at the committed offsets.
func (m *member) transact(stop context.Context, raws []engine.Raw) (reusable bool, err error) {
	// A signal to stop must not cut a transaction short, and a server that hangs must not hold it for ever.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(stop), attemptTimeout)
	defer cancel()
	start := time.Now()
	t := transaction{member: m, start: start}
	defer func() {
		for _, end := range t.spans {
			end(err == nil)
		}
	}()
	for first := true; err == nil && (first || len(raws) > 0); first = false {
		n, size := 0, 0
		for ; n < min(len(raws), pieceRecords) && (size < pieceBytes || m.Engine.Advisor != nil); n++ {
			size += len(raws[n].Value)
		}
		err, raws = t.add(ctx, raws[:n]), raws[n:]
	}
	if err == nil && t.outputs == 0 {
		return true, nil
	}
	if !t.begun {
		if err := m.session.Begin(); err != nil {
			return false, fmt.Errorf("begin a transaction: %w", err)
		}
	}
	if err == nil {
		err = m.session.Client().Flush(ctx)
		reached("produced")
	}
	// End would commit even after a failed produce.
	if failure := t.failure.Load(); failure != nil {
		err = cmp.Or(err, *failure)
	}
	err = cmp.Or(t.saved(), err)
	reached("ready")
	committed, endErr := m.session.End(m.holds.commit(ctx, m.Engine.Held()), err == nil)
	switch {
	case endErr != nil:
		return false, errors.Join(err, fmt.Errorf("end a transaction: %w", endErr))
	case !committed:
		return t.failure.Load() == nil, cmp.Or(err, errRebalanced)
	}
	reached("committed")
	for _, batch := range t.batches {
		m.Committed(batch.Outputs)
		batch.Release()
	}
	if m.Engine.Trim(); t.outputs < smallCommit {
		time.Sleep(min(max(time.Since(start), leastPause), mostPause))
	}
	return true, nil
}

// A transaction collects the pieces of one poll.
type transaction struct {
	*member
	start   time.Time
	spans   []func(committed bool)
	begun   bool
	batches []*engine.Batch
	outputs int
	saving  chan error // the last piece's
	failure atomic.Pointer[error]
}

func (t *transaction) saved() error {
	if t.saving == nil {
		return nil
	}
	err := <-t.saving
	t.saving = nil
	return err
}

// add processes a piece, and starts to save and to produce it. Its records stay invisible until the commit.
func (t *transaction) add(ctx context.Context, raws []engine.Raw) error {
	reached("polled")
	batch, err := t.Engine.Process(ctx, raws)
	reached("decided")
	// Pieces are saved in order, or a failure would leave a gap in a session's log.
	if err = cmp.Or(t.saved(), err); err != nil {
		return err
	} else if len(batch.Outputs) == 0 {
		return batch.Save(ctx) // a held input may have been counted, and the next batch waits for that
	}
	t.batches, t.outputs, t.saving = append(t.batches, batch), t.outputs+len(batch.Outputs), make(chan error, 1)
	go func(done chan<- error) {
		err := batch.Save(ctx)
		reached("saved")
		done <- err
	}(t.saving)
	if !t.begun {
		if err := t.session.Begin(); err != nil {
			return fmt.Errorf("begin a transaction: %w", err)
		}
		t.begun = true
	}
	produced := func(r *kgo.Record, err error) {
		if err != nil {
			t.failure.CompareAndSwap(nil, new(fmt.Errorf("produce to %s: %w", r.Topic, err)))
		}
	}
	if t.Trace != nil {
		t.spans = append(t.spans, t.Trace(batch.Outputs, t.start))
	}
	records := make([]kgo.Record, len(batch.Outputs))
	for i, output := range batch.Outputs {
		records[i] = recordOf(t.Topics.Context, output)
		t.session.Produce(ctx, &records[i], produced)
	}
	for _, value := range t.Audit(batch.Outputs) {
		t.session.Produce(ctx, &kgo.Record{Topic: t.Topics.Audit, Value: value}, produced)
	}
	return nil
}
