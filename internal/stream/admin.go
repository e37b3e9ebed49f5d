package stream

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"
)

// An Admin looks at topics and groups. It joins no group and creates no topic.
type Admin struct {
	*kadm.Client
	client  *kgo.Client
	options Options
}

// NewAdmin connects when first used. Close it.
func NewAdmin(o Options) (*Admin, error) {
	client, err := kgo.NewClient(o.with()...)
	if err != nil {
		return nil, fmt.Errorf("kafka: %w", err)
	}
	return &Admin{kadm.NewClient(client), client, o}, nil
}

// Settings returns a topic's config.
func (a *Admin) Settings(ctx context.Context, topic string) (map[string]string, error) {
	return (&Publisher{client: a.client}).Settings(ctx, topic)
}

// Committed returns a group's offset in each partition of a span, or -1 where it has none.
func (a *Admin) Committed(ctx context.Context, group string, span Span) ([]int64, error) {
	fetched, err := a.FetchOffsets(ctx, group)
	if err = errors.Join(err, fetched.Error()); err != nil && !errors.Is(err, kerr.GroupIDNotFound) {
		return nil, fmt.Errorf("read the offsets of group %s: %w", group, err)
	}
	offsets := slices.Repeat([]int64{-1}, len(span.To))
	for partition := range offsets {
		if offset, ok := fetched.Lookup(span.Topic, int32(partition)); ok {
			offsets[partition] = offset.At
		}
	}
	return offsets, nil
}

// Group describes a group, which need not exist.
func (a *Admin) Group(ctx context.Context, name string) (kadm.DescribedGroup, error) {
	groups, err := a.DescribeGroups(kadm.WithAuthorizedOps(ctx), name)
	if err = errors.Join(err, groups[name].Err); err != nil && !errors.Is(err, kerr.GroupIDNotFound) {
		return kadm.DescribedGroup{}, fmt.Errorf("describe group %s: %w", name, err)
	}
	return groups[name], nil
}

// MayTransact reports why a transactional ID cannot be used. Starting a producer would fence the instance that has
// the ID, so this ends a transaction of a producer that does not exist: the broker checks the permission first.
func (a *Admin) MayTransact(ctx context.Context, id string) error {
	request := kmsg.NewPtrEndTxnRequest()
	request.TransactionalID, request.ProducerID = id, math.MaxInt64
	response, err := request.RequestWith(ctx, a.client)
	if err == nil && response.ErrorCode != kerr.InvalidProducerIDMapping.Code {
		err = kerr.ErrorForCode(response.ErrorCode)
	}
	return err
}
