package devstack

import (
	"bytes"
	"encoding/binary"
	"hash/crc32"
	"time"

	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"
)

// stampOnAppend honours message.timestamp.type=LogAppendTime, which kfake stores and ignores. Tokens and limits
// are judged by that time, so without it a producer could backdate its events.
func stampOnAppend(cluster *kfake.Cluster) {
	cluster.ControlKey(int16(kmsg.Produce), func(request kmsg.Request) (kmsg.Response, error, bool) {
		for _, topic := range request.(*kmsg.ProduceRequest).Topics {
			info := cluster.TopicIDInfo(topic.TopicID)
			if topic.Topic != "" { // older requests name it
				info = cluster.TopicInfo(topic.Topic)
			}
			if info == nil {
				continue
			}
			if kind := info.Configs["message.timestamp.type"]; kind != nil && *kind == "LogAppendTime" {
				for i := range topic.Partitions {
					topic.Partitions[i].Records = stamp(topic.Partitions[i].Records, time.Now())
				}
			}
		}
		return nil, nil, false
	})
}

var (
	decompressor  = kgo.DefaultDecompressor()
	compressor, _ = kgo.DefaultCompressor(kgo.Lz4Compression()) // fails only for an unknown codec
)

// stamp gives every record of a batch one time, and returns a damaged batch as it is, for kfake to refuse. It
// leaves the batch's own LogAppendTime flag alone: kfake would act on that and keep the old checksum.
func stamp(raw []byte, now time.Time) []byte {
	const codecBits, lengthAt, checksumAt, checkedFrom = 7, 8, 17, 21
	checksum := func(batch []byte) uint32 {
		return crc32.Checksum(batch[checkedFrom:], crc32.MakeTable(crc32.Castagnoli))
	}
	var batch kmsg.RecordBatch
	if batch.ReadFrom(raw) != nil || uint32(batch.CRC) != checksum(raw) {
		return raw
	}
	records, err := decompressor.Decompress(batch.Records, kgo.CompressionCodecType(batch.Attributes&codecBits))
	if err != nil {
		return raw
	}
	var stamped []byte
	for len(records) > 0 {
		// A record is its length, a byte of attributes, its time as a distance from the batch's, and the rest.
		length, n := binary.Varint(records)
		if n <= 0 || length < 2 || length > int64(len(records)-n) {
			return raw
		}
		record := records[n:][:length]
		_, delta := binary.Varint(record[1:])
		if delta <= 0 {
			return raw
		}
		stamped = append(binary.AppendVarint(stamped, length-int64(delta)+1), record[0], 0)
		stamped, records = append(stamped, record[1+delta:]...), records[n+int(length):]
	}
	if batch.Records = stamped; batch.Attributes&codecBits != 0 {
		compressed, codec := compressor.Compress(new(bytes.Buffer), stamped)
		batch.Records, batch.Attributes = compressed, batch.Attributes&^codecBits|int16(codec)
	}
	batch.FirstTimestamp, batch.MaxTimestamp = now.UnixMilli(), now.UnixMilli()
	out := batch.AppendTo(nil)
	binary.BigEndian.PutUint32(out[lengthAt:], uint32(len(out)-lengthAt-4))
	binary.BigEndian.PutUint32(out[checksumAt:], checksum(out))
	return out
}
