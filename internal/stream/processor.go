package stream

import (
	"context"
	"errors"
	"fmt"
	"sync/atomic"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"
	"go.uber.org/zap"

	"weir/internal/engine"
)

const (
	// sessionTimeout bounds how long a dead instance holds its partitions.
	sessionTimeout = 10 * time.Second
	// A dead instance's open transaction stalls every reader for transactionTimeout, and then until the broker's next
	// sweep, up to 10 s more. A live one that takes longer may be aborted, and is repeated from its saved rows.
	transactionTimeout = 4 * time.Second
	// attemptTimeout ends a wait on a server that has stopped answering without closing the connection.
	attemptTimeout = 30 * time.Second
)

// A Processor is one member of the consumer group.
type Processor struct {
	Options
	Limits Limits
	// InstanceID names the member and its transactions. A successor with the same ID takes over at once.
	InstanceID string
	Engine     *engine.Engine
	// Audit returns the audit topic's values for some outputs.
	Audit func([]*engine.Output) [][]byte
	// Trace, if set, starts the spans of some outputs and may change their Echo. It returns what ends them.
	Trace func(outputs []*engine.Output, start time.Time) (end func(committed bool))
	// Committed is told of outputs once readers can see them. Failed is told of each attempt that is given up.
	Committed func([]*engine.Output)
	Failed    func(error)
	// Hopeless picks out the errors that only another instance, or other settings, can get past.
	Hopeless func(error) bool
	// Lag is told, at each fetch, how many offsets of a partition are still to be read.
	Lag func(partition int32, offsets int64)
	Log *zap.Logger

	failing atomic.Bool
	joined  atomic.Bool
	stuck   atomic.Bool
}

// Ready reports whether the processor has joined its group, and is not stuck on a batch that keeps failing.
func (p *Processor) Ready() bool { return p.joined.Load() && !p.stuck.Load() }

// ErrFenced reports that another process runs under this instance ID.
var ErrFenced = errors.New("another process has joined with this instance ID; give each its own WEIR_INSTANCE_ID")

// errRebalanced is the ordinary reason for an aborted transaction.
var errRebalanced = errors.New("the group rebalanced during a transaction")

// Run processes events until ctx ends, finishes the batch in hand, and leaves the group. It outlasts any outage.
func (p *Processor) Run(ctx context.Context) error {
	for backoff := new(Backoff); ctx.Err() == nil; {
		err := p.consume(ctx, backoff)
		p.Engine.Reset()
		if errors.Is(err, kerr.FencedInstanceID) {
			return ErrFenced
		} else if p.Hopeless(err) {
			leave(p.Options, p.Group, p.InstanceID, p.Log)
			return err
		}
		if ctx.Err() == nil {
			p.fail(ctx, err, backoff)
		}
	}
	leave(p.Options, p.Group, p.InstanceID, p.Log)
	return nil
}

func (p *Processor) fail(ctx context.Context, err error, backoff *Backoff) {
	if p.Failed(err); errors.Is(err, errRebalanced) {
		p.Log.Info("repeating a batch", zap.Error(err))
		return
	}
	p.failing.Store(true)
	p.Log.Warn("paused; the batch will be repeated", zap.Error(err))
	backoff.Wait(ctx)
}

// A member is one client's time in the group.
type member struct {
	*Processor
	session *kgo.GroupTransactSession
	holds   holds
	raws    []engine.Raw // of the last poll
}

// consume runs one client until it fails. After an error from End nobody knows whether the transaction committed,
// and only a new client, which fences the old and reads the offsets again, is sure to go on from the right place.
func (p *Processor) consume(ctx context.Context, backoff *Backoff) (err error) {
	m := &member{Processor: p}
	defer p.joined.Store(false)
	start := kgo.NewOffset().AtStart()
	m.session, err = kgo.NewGroupTransactSession(p.with(
		kgo.ConsumeTopics(p.Topics.Events), kgo.ConsumerGroup(p.Group), kgo.InstanceID(p.InstanceID),
		kgo.ConsumeStartOffset(start), kgo.ConsumeResetOffset(start), kgo.OnOffsetsFetched(m.holds.restore),
		kgo.SessionTimeout(sessionTimeout), kgo.HeartbeatInterval(time.Second), kgo.RebalanceTimeout(sessionTimeout),
		kgo.OnPartitionsAssigned(func(context.Context, *kgo.Client, map[string][]int32) { p.joined.Store(true) }),
		kgo.OnPartitionsRevoked(p.release), kgo.OnPartitionsLost(p.release),
		kgo.FetchMaxBytes(4<<20), kgo.FetchMaxPartitionBytes(256<<10), kgo.FetchMaxWait(500*time.Millisecond), kgo.MetadataMaxAge(30*time.Second),
		kgo.TransactionalID(p.Group+"-"+p.InstanceID), kgo.TransactionTimeout(transactionTimeout),
		kgo.ConcurrentTransactionsBackoff(2*time.Millisecond), kgo.MaxBufferedRecords(4*pollRecords), kgo.ProducerLinger(20*time.Millisecond),
		p.Limits.option(),
	)...)
	if err != nil {
		return err
	}
	defer m.session.Close()
	defer keepAssigned(m.session.Client(), p.Group, p.Topics.Events, p.Log)()
	defer func() {
		if err != nil && ctx.Err() == nil && m.superseded(ctx, err) {
			err = kerr.FencedInstanceID
		}
	}()
	// This aborts whatever a predecessor left open, which would otherwise stall readers until it timed out.
	attempt, cancel := context.WithTimeout(ctx, attemptTimeout)
	defer cancel()
	if _, _, err := m.session.Client().ProducerID(attempt); err != nil {
		return fmt.Errorf("start transactions: %w", err)
	}
	for ctx.Err() == nil {
		raws, err := m.poll(ctx)
		if err != nil {
			return err
		}
		reusable, err := m.transact(ctx, raws)
		if p.stuck.Store(err != nil && p.failing.Load()); err == nil {
			if backoff.Reset(); p.failing.Swap(false) {
				p.Log.Info("resumed")
			}
		} else if reusable && p.Engine.Advisor == nil && m.holds.empty() && !p.Hopeless(err) {
			p.Engine.Reset()
			p.fail(ctx, err, backoff)
		} else {
			return err
		}
	}
	return nil
}

// superseded reports whether another process has taken this instance ID. It must be asked before a new client
// joins, since that would fence the successor. A successor takes the transactions first, and joins a moment later.
func (m *member) superseded(ctx context.Context, cause error) bool {
	const moment = 2 * time.Second
	ctx, cancel := context.WithTimeout(ctx, moment)
	defer cancel()
	request := kmsg.HeartbeatRequest{Group: m.Group, InstanceID: &m.InstanceID}
	request.MemberID, request.Generation = m.session.Client().GroupMetadata()
	taken := errors.Is(cause, kerr.ProducerFenced) || errors.Is(cause, kerr.InvalidProducerEpoch) || errors.Is(cause, kerr.InvalidTxnState)
	for backoff := new(Backoff); request.MemberID != ""; backoff.Wait(ctx) {
		response, err := request.RequestWith(ctx, m.session.Client())
		if err != nil || response.ErrorCode == kerr.UnknownMemberID.Code {
			break
		} else if fenced := response.ErrorCode == kerr.FencedInstanceID.Code; fenced || !taken {
			return fenced
		}
	}
	return false
}

// release forgets what was true only of partitions that are now another's.
func (p *Processor) release(_ context.Context, _ *kgo.Client, partitions map[string][]int32) {
	for _, partition := range partitions[p.Topics.Events] {
		p.Lag(partition, 0)
		p.stuck.Store(false)
	}
}

// leave gives up the partitions now. A static member otherwise keeps them until its session times out.
func leave(o Options, group, instanceID string, log *zap.Logger) {
	client, err := kgo.NewClient(o.with()...)
	if err != nil {
		return
	}
	defer client.Close()
	ctx, cancel := context.WithTimeout(context.Background(), 2*time.Second)
	defer cancel()
	if _, err := kadm.NewClient(client).LeaveGroup(ctx, kadm.LeaveGroup(group).InstanceIDs(instanceID)); err != nil {
		log.Warn("could not leave the group", zap.Error(err))
	}
}

// A Backoff spaces out retries.
type Backoff struct{ next time.Duration }

// Reset makes the next wait short again.
func (b *Backoff) Reset() { b.next = 0 }

// Wait sleeps, longer each time, unless ctx ends.
func (b *Backoff) Wait(ctx context.Context) {
	const shortest, longest = 20 * time.Millisecond, 2 * time.Second
	b.next = min(max(2*b.next, shortest), longest)
	select {
	case <-ctx.Done():
	case <-time.After(b.next):
	}
}
