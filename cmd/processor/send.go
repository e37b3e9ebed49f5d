package main

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"time"

	"weir/internal/config"
	"weir/internal/event"
	"weir/internal/jsontree"
	"weir/internal/store"
	"weir/internal/stream"
)

type sendCommand struct {
	source
	Session     string `help:"The session of a --text message." default:"text"`
	Token       string `help:"A JWT for every event, where the service needs one." env:"WEIR_EVENT_TOKEN"`
	Fingerprint string `help:"The client fingerprint to present with it."`
}

func (s *sendCommand) Run(ctx context.Context, c *cli) error {
	dieOnSignal()
	settings, err := c.load(nil, config.NeedKafka)
	if err != nil {
		return err
	}
	in, err := s.open(s.Session)
	if err != nil {
		return err
	}
	defer func() { _ = in.Close() }()
	publisher, limits, err := connectKafka(ctx, settings)
	if err != nil {
		return err
	}
	defer publisher.Close()
	topic, sent := settings.Kafka.Topics.Events, 0
	var unsent []error
	for line, err := range event.Lines(in) {
		if err != nil {
			return errors.Join(err, publisher.Flush(ctx))
		}
		if len(line.Value) > limits.RecordBytes(topic) {
			unsent = append(unsent, fmt.Errorf("line %d was not sent: it is over the topic's max.message.bytes of %d", line.Number, limits[topic]))
			continue
		}
		// A bad event is sent too, so that it gets its reject record.
		var key []byte
		if e, _ := event.Parse(nil, line.Value, len(line.Value)); e.SessionID != "" {
			key = []byte(e.SessionID)
		}
		if err := publisher.Queue(ctx, stream.Message{Topic: topic, Partition: stream.ByKey, Key: key, Value: line.Value, Token: s.Token, Fingerprint: s.Fingerprint}); err != nil {
			return err
		}
		sent++
	}
	if err := publisher.Flush(ctx); err != nil {
		return err
	}
	noun := "events"
	if sent == 1 {
		noun = "event"
	}
	fmt.Fprintf(os.Stderr, "sent %d %s to %s\n", sent, noun, topic)
	return errors.Join(unsent...)
}

// toolTimeout is how long a command waits for a server. The service waits for ever.
const toolTimeout = 20 * time.Second

func prepareKafka(ctx context.Context, settings *config.Config) (stream.Limits, error) {
	ctx, cancel := context.WithTimeout(ctx, toolTimeout)
	defer cancel()
	return stream.Prepare(ctx, settings.Kafka.Options)
}

func connectKafka(ctx context.Context, settings *config.Config) (*stream.Publisher, stream.Limits, error) {
	limits, err := prepareKafka(ctx, settings)
	if err != nil {
		return nil, nil, err
	}
	publisher, err := stream.NewPublisher(settings.Kafka.Options, limits)
	return publisher, limits, err
}

type tailCommand struct {
	FromStart bool `help:"Start with the oldest record."`
}

func (t *tailCommand) Run(ctx context.Context, c *cli) error {
	settings, err := c.load(nil, config.NeedKafka)
	if err != nil {
		return err
	}
	if _, err := prepareKafka(ctx, settings); err != nil {
		return err
	}
	tail, err := stream.NewTail(ctx, settings.Kafka.Options, t.FromStart)
	if err != nil {
		return err
	}
	defer tail.Close()
	for out := newPrinter(); ; {
		records, err := tail.Next(ctx)
		for _, record := range records {
			out.record(record)
		}
		if err := errors.Join(out.Flush(), err); ctx.Err() != nil {
			return nil
		} else if err != nil {
			return err
		}
	}
}

// A link publishes a command's events and waits for their records.
type link struct {
	*stream.Publisher
	records *stream.Exchange
	topic   string
}

func connect(ctx context.Context, settings *config.Config) (*link, error) {
	publisher, _, err := connectKafka(ctx, settings)
	if err != nil {
		return nil, err
	}
	return &link{publisher, stream.NewExchange(ctx, settings.Kafka.Options, publisher), settings.Kafka.Topics.Events}, nil
}

// exchange publishes an event of Weir's own, given the JSON members that follow its IDs, and waits for its record.
func (l *link) exchange(ctx context.Context, db *store.Store, sessionID string, partition int32, members string) (jsontree.Node, error) {
	ctx, cancel := context.WithTimeout(ctx, toolTimeout)
	defer cancel()
	value := `{"session_id":` + jsontree.Quote(sessionID) + `,"event_id":"` + rand.Text() + `",` + members + `}`
	record, err := l.records.Ask(ctx, ownEvent(db, l.topic, sessionID, partition, []byte(value)))
	return jsontree.Embedded(string(record)), err
}
