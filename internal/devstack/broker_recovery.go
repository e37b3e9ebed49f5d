package devstack

import (
	"cmp"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"
)

// abortOpenTransactions writes the abort markers that a crash left unwritten.
//
// kfake counts such transactions as aborted but adds no marker to the log. A
// reader then takes the same producer's next transaction for part of the aborted
// one and drops it, and after a second crash the aborted records count as
// committed. The repair runs on a port of its own so that no producer gets in first.
func (b brokerServer) abortOpenTransactions(ctx context.Context) error {
	cluster, err := b.open(ctx, 0) // also cuts off any half-written batch
	if err != nil {
		return err
	}
	defer cluster.Close()

	request := kmsg.NewPtrWriteTxnMarkersRequest()
	if request.Markers, err = missingMarkers(filepath.Join(b.dir, "partitions")); err != nil || len(request.Markers) == 0 {
		return err
	}
	client, err := kgo.NewClient(kgo.SeedBrokers(cluster.ListenAddrs()...))
	if err != nil {
		return err
	}
	defer client.Close()
	response, err := request.RequestWith(ctx, client)
	if err != nil {
		return err
	}
	for _, marker := range response.Markers {
		for _, topic := range marker.Topics {
			for _, partition := range topic.Partitions {
				// A deleted topic can leave its files behind, and has no readers.
				if err := kerr.ErrorForCode(partition.ErrorCode); err != nil && !errors.Is(err, kerr.UnknownTopicOrPartition) {
					return fmt.Errorf("abort a transaction on %s/%d: %w", topic.Topic, partition.Partition, err)
				}
			}
		}
	}
	return nil
}

// missingMarkers reads kfake's layout: a TOPIC-PARTITION directory of
// BASEOFFSET.dat files, each a run of record batches in Kafka's wire format.
func missingMarkers(root string) ([]kmsg.WriteTxnMarkersRequestMarker, error) {
	partitions, err := os.ReadDir(root)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	var markers []kmsg.WriteTxnMarkersRequestMarker
	for _, entry := range partitions {
		dash := strings.LastIndexByte(entry.Name(), '-')
		if dash < 0 || !entry.IsDir() {
			continue
		}
		topic, topicErr := url.PathUnescape(entry.Name()[:dash])
		partition, partitionErr := strconv.ParseInt(entry.Name()[dash+1:], 10, 32)
		if topicErr != nil || partitionErr != nil {
			continue
		}
		dir := filepath.Join(root, entry.Name())
		segments, err := fs.Glob(os.DirFS(dir), "*.dat")
		if err != nil {
			return nil, err
		}
		// The offsets are not padded, so a shorter name is an earlier segment.
		slices.SortFunc(segments, func(a, b string) int { return cmp.Or(len(a)-len(b), cmp.Compare(a, b)) })
		open := map[int64]int16{}
		for _, segment := range segments {
			if err := trackTransactions(filepath.Join(dir, segment), open); err != nil {
				return nil, err
			}
		}
		for producer, epoch := range open {
			markers = append(markers, kmsg.WriteTxnMarkersRequestMarker{
				ProducerID:    producer,
				ProducerEpoch: epoch,
				Topics:        []kmsg.WriteTxnMarkersRequestMarkerTopic{{Topic: topic, Partitions: []int32{int32(partition)}}},
			})
		}
	}
	return markers, nil
}

// Byte positions and attribute bits in the header of a Kafka record batch.
const (
	batchLengthAt, batchBodyAt = 8, 12
	attributesAt               = 21
	producerIDAt               = 43
	producerEpochAt            = 51
	batchHeaderSize            = 61

	transactionalBit, controlBit = 0x10, 0x20
)

// trackTransactions updates open, which maps each producer that is inside a
// transaction to its epoch, with the batches of one segment.
func trackTransactions(segment string, open map[int64]int16) error {
	file, err := os.Open(segment)
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }()
	var header [batchHeaderSize]byte
	for at := int64(0); ; at += batchBodyAt + int64(binary.BigEndian.Uint32(header[batchLengthAt:])) {
		if _, err := file.ReadAt(header[:], at); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		producer := int64(binary.BigEndian.Uint64(header[producerIDAt:]))
		switch attributes := binary.BigEndian.Uint16(header[attributesAt:]); {
		case attributes&controlBit != 0:
			delete(open, producer)
		case attributes&transactionalBit != 0:
			open[producer] = int16(binary.BigEndian.Uint16(header[producerEpochAt:]))
		}
	}
}
