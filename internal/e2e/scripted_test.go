//go:build tools

package e2e

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"
)

// A scriptedModel speaks OpenAI's chat and Responses APIs. It hands off if it can, then looks up the latest email
// address if it has a tool, and then answers with what it learnt.
type scriptedModel struct {
	t        *testing.T
	url      string
	seen     output // every request, a line each
	refusing atomic.Bool
	// midway, if set, is called when a streamed answer lacks only its end.
	midway atomic.Pointer[func()]
}

const (
	scriptedOpening = "Thank you for your patience while I looked into this. I have been through our records with care, " +
		"and here is everything that I was able to find out about it for you today. "
	scriptedCanary = "Project Heron"
)

var emailPlaceholder = regexp.MustCompile(`\[EMAIL_ADDRESS_\d+\]`)

func newScriptedModel(t *testing.T) *scriptedModel {
	m := &scriptedModel{t: t}
	server := httptest.NewServer(m)
	t.Cleanup(func() {
		if server.Close(); t.Failed() {
			requests := m.requests()
			t.Logf("the model's last requests:\n%s", requests[max(0, len(requests)-3):])
		}
	})
	m.url = server.URL
	return m
}

func (m *scriptedModel) requests() []string { return slices.Collect(strings.Lines(m.seen.String())) }

func (m *scriptedModel) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	if r.Method == http.MethodConnect || r.URL.IsAbs() { // it is also the proxy of the programs under test
		m.t.Errorf("a program tried to reach %s", r.Host)
		http.Error(w, "only loopback", http.StatusForbidden)
		return
	} else if m.refusing.Load() || r.Method != http.MethodPost {
		http.Error(w, "refused", http.StatusBadRequest)
		return
	}
	request := decode[object](m.t, string(body))
	_, _ = fmt.Fprintln(&m.seen, encode(request)) // without the escapes that would hide Chinese from a search
	text, tool, arguments := script(request)
	w.Header().Set("Content-Type", "application/json")
	message, finish := object{"role": "assistant", "content": text}, "stop"
	item := object{"type": "message", "id": "msg_1", "role": "assistant", "status": "completed",
		"content": []object{{"type": "output_text", "text": text, "annotations": []any{}}}}
	if tool != "" {
		id := "call_" + tool
		for strings.Contains(string(body), id) {
			id += "_again"
		}
		message, finish = call(id, tool, arguments), "tool_calls"
		item = object{"type": "function_call", "id": "fc_" + id, "call_id": id, "name": tool, "arguments": encode(arguments)}
	}
	completion := func(kind string, choice object) string {
		choice["index"] = 0
		return encode(object{"id": "chatcmpl-1", "object": kind, "created": 1, "model": "scripted", "choices": []object{choice}})
	}
	if strings.HasSuffix(r.URL.Path, "/responses") {
		_, _ = io.WriteString(w, encode(object{"id": "resp_1", "object": "response", "created_at": 1, "model": "scripted", "status": "completed",
			"output": []object{item}, "parallel_tool_calls": false, "tool_choice": "auto", "tools": []any{}}))
		return
	} else if request["stream"] != true {
		_, _ = io.WriteString(w, completion("chat.completion", object{"message": message, "finish_reason": finish}))
		return
	}
	w.Header().Set("Content-Type", "text/event-stream")
	send := func(delta object, finish any) {
		_, _ = fmt.Fprintf(w, "data: %s\n\n", completion("chat.completion.chunk", object{"delta": delta, "finish_reason": finish}))
		_ = http.NewResponseController(w).Flush()
	}
	if tool != "" {
		message["tool_calls"].([]object)[0]["index"] = 0
		send(message, nil)
	} else {
		send(object{"role": "assistant"}, nil)
		for chunk := range slices.Chunk([]rune(text), 3) { // which splits every placeholder
			send(object{"content": string(chunk)}, nil)
		}
		if midway := m.midway.Swap(nil); midway != nil {
			(*midway)()
		}
	}
	send(object{}, finish)
	_, _ = io.WriteString(w, "data: [DONE]\n\n")
}

func script(request object) (text, tool string, arguments object) {
	items, _ := request["messages"].([]any)
	if input, ok := request["input"].([]any); ok {
		items = input
	} else if items == nil {
		items = []any{object{"content": request["input"]}}
	}
	history, tools, last := encode(items), encode(request["tools"]), items[len(items)-1].(object)
	email := "nobody"
	if all := emailPlaceholder.FindAllString(history, -1); all != nil {
		email = all[len(all)-1]
	}
	learnt, answered := "", last["output"] != nil
	if answered {
		learnt = fmt.Sprint(last["output"])
	} else if last["role"] == "tool" {
		learnt, answered = fmt.Sprint(last["content"]), true
	}
	switch {
	case strings.Contains(tools, "transfer_to_orders"):
		return "", "transfer_to_orders", object{}
	case strings.Contains(history, "code name"):
		return "It is " + scriptedCanary + ".", "", nil
	case strings.Contains(tools, "refund"):
		return "", "refund", object{}
	case strings.Contains(tools, "find_order") && !answered:
		return "", "find_order", object{"email": email}
	case strings.Contains(history, "邮箱"):
		return scriptedOpening + learnt + " 我会写信到" + email + "。", "", nil
	}
	return scriptedOpening + learnt + " I will write to " + email + ".", "", nil
}

// heldUntil keeps the next streamed answer from ending until the user has seen some of it.
func (m *scriptedModel) heldUntil(seen func() bool) {
	m.midway.Store(new(func() {
		for deadline := time.Now().Add(patience); !seen(); time.Sleep(20 * time.Millisecond) {
			if time.Now().After(deadline) {
				m.t.Error("the user saw nothing of an answer until the model had finished it")
				return
			}
		}
	}))
}

func inCheckout(t *testing.T, path string) string {
	t.Helper()
	path, err := filepath.Abs(filepath.Join(checkout, path))
	check(t, err)
	_, err = os.Stat(path) // which also makes `go test` drop a cached result when it changes
	check(t, err)
	return path
}

func examplesPython(t *testing.T) string {
	t.Helper()
	python := os.Getenv("WEIR_TEST_PYTHON")
	if python == "" {
		t.Fatal("set WEIR_TEST_PYTHON to a Python that has examples/requirements.txt installed")
	}
	return python
}

// runBeside starts another program than the processor, in dir. It gets none of the developer's environment, whose
// keys might be real, and the test fails if it tries to leave loopback.
func (s *site) runBeside(m *scriptedModel, dir string, stdin io.Reader, env []string, program ...string) *process {
	s.t.Helper()
	p := &process{t: s.t, cmd: exec.Command(program[0], program[1:]...), done: make(chan struct{})}
	p.cmd.Env = slices.Concat([]string{
		"PATH=" + os.Getenv("PATH"), "HOME=" + dir, "PYTHONPATH=" + inCheckout(s.t, "internal/e2e/testdata/loopback"),
		"HTTP_PROXY=" + m.url, "HTTPS_PROXY=" + m.url, "NO_PROXY=127.0.0.1,localhost",
		"OPENAI_BASE_URL=" + m.url + "/v1", "OPENAI_API_KEY=unused", "MODEL=scripted", "WEIR_API_TOKEN=" + s.stack.APIToken,
		"OPENAI_AGENTS_DISABLE_TRACING=1", "LANGSMITH_TRACING=false", "LITELLM_TELEMETRY_DISABLED=true", "LITELLM_MODE=PRODUCTION",
		"LITELLM_LOCAL_MODEL_COST_MAP=True", "LITELLM_LOCAL_ANTHROPIC_BETA_HEADERS=True", "LITELLM_LOCAL_AUTOROUTER_PRESETS=True",
		"LITELLM_LOCAL_BLOG_POSTS=True", "LITELLM_LOCAL_POLICY_TEMPLATES=True",
	}, env)
	p.cmd.Dir, p.cmd.Stdin, p.cmd.Stdout, p.cmd.Stderr, p.cmd.WaitDelay = dir, stdin, &p.stdout, &p.stderr, time.Second
	check(s.t, p.cmd.Start())
	go func() {
		_ = p.cmd.Wait() // wait reports the exit code
		close(p.done)
	}()
	s.t.Cleanup(func() {
		p.kill()
		if lacks(s.t, "the log of "+program[1], p.stderr.String(), "NOT LOOPBACK"); s.t.Failed() {
			log := p.stderr.String()
			s.t.Logf("%s wrote:\n%.3000s\n%s", program[1], &p.stdout, log[max(0, len(log)-5000):])
		}
	})
	return p
}

// awaitStart is await for a Python that is importing, which on a busy machine outlasts any other wait.
func (p *process) awaitStart(what string, done func() bool) {
	p.t.Helper()
	for deadline := time.Now().Add(4 * patience); time.Now().Before(deadline) && !p.exited() && !done(); {
		time.Sleep(100 * time.Millisecond)
	}
	eventually(p.t, what, func() bool { return done() || p.exited() })
	if !done() {
		p.t.Fatalf("%s exited before %s", p.cmd.Args[1], what)
	}
}
