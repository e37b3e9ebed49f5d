// Goworker answers each context with an OpenAI-compatible model, runs the tool calls that Weir allows, and shows
// the user each answer with its originals back.
package main

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log"
	"net/http"
	"os"
	"os/signal"
	"strings"
	"syscall"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"
)

type object = map[string]any

type record struct {
	SessionID string `json:"session_id"`
	Tenant    string
	Seq       int
	Control   string
	Reply     string
	Error     *struct{ Message string }
	Message   struct {
		Role    string
		Content any
	}
	ToolCalls []struct{ ID, Name, Decision string } `json:"tool_calls"`
	Context   *struct{ Messages json.RawMessage }
}

// in addresses an event or a request to the record's session.
func (r *record) in(fields object) object {
	if fields["session_id"] = r.SessionID; r.Tenant != "" {
		fields["tenant"] = r.Tenant
	}
	return fields
}

var tools = json.RawMessage(`[{"type": "function", "function": {"name": "find_order",
	"parameters": {"type": "object", "properties": {"email": {"type": "string"}}, "required": ["email"]}}}]`)

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	if err := run(ctx); ctx.Err() == nil {
		log.Fatal(err) // a restart resumes at the record that failed
	}
}

func run(ctx context.Context) error {
	kafka, err := kgo.NewClient( // it partitions keys by murmur2, as Weir needs
		kgo.SeedBrokers(strings.Split(os.Getenv("WEIR_KAFKA_BROKERS"), ",")...),
		kgo.DefaultProduceTopic(cmp.Or(os.Getenv("WEIR_KAFKA_TOPICS_EVENTS"), "chat.events")),
		kgo.ConsumeTopics(cmp.Or(os.Getenv("WEIR_KAFKA_TOPICS_CONTEXT"), "chat.context")),
		kgo.ConsumerGroup(cmp.Or(os.Getenv("WORKER_GROUP"), "worker")),
		kgo.FetchIsolationLevel(kgo.ReadCommitted()), kgo.DisableAutoCommit(), kgo.BlockRebalanceOnPoll())
	if err != nil {
		return err
	}
	defer kafka.CloseAllowingRebalance()
	for ; ; kafka.AllowRebalance() {
		fetches := kafka.PollRecords(ctx, 1)
		if err := fetches.Err(); err != nil {
			return err
		}
		for message := range fetches.RecordsAll() {
			var r record
			if err := json.Unmarshal(message.Value, &r); err != nil {
				return err
			}
			if err := handle(ctx, kafka, &r); err != nil && !errors.Is(err, errGone) {
				return err
			}
			if err := kafka.CommitRecords(ctx, message); err != nil { // only once the work is done
				return err
			}
		}
	}
}

// handle derives event IDs from seq, so a step that is repeated after a crash adds nothing to the session.
func handle(ctx context.Context, kafka *kgo.Client, r *record) error {
	publish := func(id string, event object) error {
		event["event_id"] = id
		value, _ := json.Marshal(r.in(event))
		return kafka.ProduceSync(ctx, &kgo.Record{Key: []byte(r.SessionID), Value: value}).FirstErr()
	}
	if r.Error != nil {
		log.Print("rejected: ", r.Error.Message)
	}
	if text, _ := r.Message.Content.(string); r.Message.Role == "assistant" && text != "" {
		restored, err := restore(ctx, r.in(object{"text": text}))
		if err != nil {
			return err
		}
		show(r, restored.Text)
	}
	if r.Reply != "" { // something was blocked, or waits for a person
		show(r, r.Reply)
	}
	for _, call := range r.ToolCalls {
		if call.Decision != "allow" { // a held call comes again, in the record of its approval
			continue
		}
		which := object{"tool_call_id": call.ID}
		if r.Control == "" {
			which["seq"] = r.Seq
		}
		restored, err := restore(ctx, r.in(which))
		if err != nil {
			return err
		}
		result := object{"role": "tool", "tool_call_id": call.ID, "content": runTool(call.Name, restored.Arguments)}
		if err := publish(fmt.Sprintf("result-%d-%s", r.Seq, call.ID), result); err != nil {
			return err
		}
	}
	if r.Context == nil {
		return nil
	}
	var answer struct{ Choices [1]struct{ Message object } }
	url := cmp.Or(os.Getenv("OPENAI_BASE_URL"), "https://api.openai.com/v1") + "/chat/completions"
	request := object{"model": os.Getenv("MODEL"), "messages": r.Context.Messages, "tools": tools}
	if _, err := post(ctx, url, os.Getenv("OPENAI_API_KEY"), request, &answer); err != nil || answer.Choices[0].Message == nil {
		return cmp.Or(err, errors.New("the model gave no message"))
	}
	return publish(fmt.Sprint("answer-", r.Seq), answer.Choices[0].Message)
}

// show stands for your way to the user, such as a WebSocket.
func show(r *record, text string) { _ = json.NewEncoder(os.Stdout).Encode(r.in(object{"text": text})) }

func runTool(name, arguments string) string {
	var orders map[string]string
	var query struct{ Email string }
	if file, _ := os.ReadFile("orders.json"); json.Unmarshal(file, &orders) != nil {
		return "The orders cannot be read."
	} else if name != "find_order" || json.Unmarshal([]byte(arguments), &query) != nil {
		return "There is no such tool, or its arguments are wrong."
	}
	return cmp.Or(orders[query.Email], "No order was found.")
}

var errGone = errors.New("the session has been revoked or erased since")

func restore(ctx context.Context, request object) (restored struct{ Text, Arguments string }, err error) {
	status, err := post(ctx, "http://"+os.Getenv("WEIR_HTTP_ADDR")+"/v1/restore", os.Getenv("WEIR_API_TOKEN"), request, &restored)
	if status == http.StatusForbidden || status == http.StatusNotFound {
		err = errGone
	}
	return restored, err
}

func post(ctx context.Context, url, token string, in, out any) (status int, err error) {
	body, _ := json.Marshal(in)
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, url, bytes.NewReader(body))
	if err != nil {
		return 0, err
	}
	request.Header = http.Header{"Authorization": {"Bearer " + token}, "Content-Type": {"application/json"}}
	response, err := (&http.Client{Timeout: 2 * time.Minute}).Do(request)
	if err != nil {
		return 0, err
	}
	defer func() { _ = response.Body.Close() }()
	if response.StatusCode != http.StatusOK {
		return response.StatusCode, fmt.Errorf("%s: %s", url, response.Status)
	}
	return response.StatusCode, json.NewDecoder(response.Body).Decode(out)
}
