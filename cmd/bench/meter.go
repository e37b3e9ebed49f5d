//go:build linux

package main

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"slices"
	"strconv"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"
)

// patience is how long a peer may write nothing before its run fails.
const patience = 90 * time.Second

// A meter reads one run's committed records, and times the processes that make them.
type meter struct {
	client *kgo.Client
	*running
	total int    // records so far
	seen  []bool // by event number
}

// A tally sums up the records of one phase.
type tally struct {
	records, repeats, bytes int
	decisions               map[string]*int
	latencies               []float64 // ms
}

// measure waits for the records of n events. Rate, CPU and latency leave out the first fifth, which is warm-up,
// and are missing when all the rest arrived in the same fetch.
func (m *meter) measure(ctx context.Context, n int, paced bool) (figures, error) {
	t := tally{decisions: map[string]*int{}}
	var warm snapshot
	var warmRecords int
	for t.records < n {
		poll, cancel := context.WithTimeout(ctx, patience)
		fetches := m.client.PollFetches(poll)
		cancel()
		if err := fetches.Err(); err != nil {
			return nil, fmt.Errorf("wait for record %d of %d: %w", t.records+1, n, err)
		}
		if err := m.count(&t, fetches, paced && warmRecords > 0); err != nil {
			return nil, err
		}
		if warmRecords == 0 && t.records > n/5 {
			warm, warmRecords = takeSnapshot(), t.records
		}
	}
	last := time.Now()
	m.total += n
	if err := m.awaitAudit(ctx, m.total); err != nil {
		return nil, fmt.Errorf("wait for the audit rows: %w", err)
	}
	result, end := t.figures(), takeSnapshot()
	for name, pids := range m.processes {
		for _, pid := range pids {
			result[name+peakMemory] += end.peakMB(pid)
		}
	}
	if m.stack != nil {
		result[auditDelay] = end.at.Sub(last).Seconds()
	}
	if n > warmRecords {
		m.addCosts(result, warm, end, float64(n-warmRecords))
		result[rate] = float64(n-warmRecords) / last.Sub(warm.at).Seconds()
	}
	return result, nil
}

func (m *meter) count(t *tally, fetches kgo.Fetches, timed bool) error {
	now := time.Now()
	for record := range fetches.RecordsAll() {
		numberText, sentText, _ := bytes.Cut(field(record.Value, `"event_id"`), []byte("@"))
		number, err := strconv.Atoi(string(numberText))
		if err != nil || number < 0 || number >= len(m.seen) {
			return fmt.Errorf("the record at partition %d, offset %d has no event_id that was sent", record.Partition, record.Offset)
		}
		if m.seen[number] {
			t.repeats++
			continue
		}
		m.seen[number] = true
		t.records++
		t.bytes += len(record.Value)
		decision := field(record.Value, `"decision"`)
		if t.decisions[string(decision)] == nil { // a pointer, since assigning by key would allocate for every record
			t.decisions[string(decision)] = new(int)
		}
		*t.decisions[string(decision)]++
		if timed {
			sent, err := strconv.ParseInt(string(sentText), 10, 64)
			if err != nil {
				return fmt.Errorf("read the publish time of event %d: %w", number, err)
			}
			t.latencies = append(t.latencies, float64(now.UnixMicro()-sent)/1000)
		}
	}
	return nil
}

func (t *tally) figures() figures {
	result := figures{repeats: float64(t.repeats), recordSize: float64(t.bytes) / float64(t.records)}
	for decision, count := range t.decisions {
		result[decision+share] = 100 * float64(*count) / float64(t.records)
	}
	if n := len(t.latencies); n > 0 {
		slices.Sort(t.latencies)
		result[p50], result[p99] = t.latencies[n/2], t.latencies[n*99/100]
	}
	return result
}

func (m *meter) addCosts(result figures, from, to snapshot, events float64) {
	driver := to.cpu[os.Getpid()] - from.cpu[os.Getpid()]
	others := to.busy - from.busy - driver
	for name, pids := range m.processes {
		used := to.familyCPU(pids...) - from.familyCPU(pids...)
		others -= used
		result[name+cpuPerEvent] = micros(used) / events
	}
	seconds := to.at.Sub(from.at).Seconds()
	result["driver"+cpuPerEvent] = micros(driver) / events
	result[otherLoad] = max(0, others.Seconds()/seconds)
	result["machine"+cpuPerEvent] = micros(to.busy-from.busy-others) / events
	if cost := result["processor"+cpuPerEvent]; cost > 0 {
		result[efficiency] = 1e6 / cost
	}
}

func micros(d time.Duration) float64 { return float64(d) / float64(time.Microsecond) }

// field returns the string after the first occurrence of a quoted key. Parsing whole records would take CPU from the peer.
func field(record []byte, key string) []byte {
	_, rest, _ := bytes.Cut(record, []byte(key))
	value, _, _ := bytes.Cut(bytes.TrimLeft(rest, `: "`), []byte(`"`))
	return value
}
