package e2e

import (
	"bytes"
	"io"
	"net/http"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"
)

// A shell runs the processor with only the settings that a test gave it.
type shell struct {
	t   *testing.T
	env []string
}

func newShell(t *testing.T) shell {
	env := slices.DeleteFunc(os.Environ(), func(pair string) bool {
		name, _, _ := strings.Cut(pair, "=")
		return strings.HasPrefix(name, "WEIR_") && !strings.HasSuffix(name, "_MIRROR") || strings.HasPrefix(name, "PG")
	})
	// With an empty WEIR_DEV_DIR, no command can find a stack that the developer has running.
	return shell{t, append(env, "WEIR_DEV_DIR="+t.TempDir(), "WEIR_HTTP_ADDR=127.0.0.1:0")}
}

// with returns a shell that also has these NAME=value pairs.
func (s shell) with(env ...string) shell { return shell{s.t, slices.Concat(s.env, env)} }

// An output is safe to read while a process writes it.
type output struct {
	mu   sync.Mutex
	text bytes.Buffer
}

func (o *output) Write(p []byte) (int, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.text.Write(p)
}

func (o *output) String() string {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.text.String()
}

// A process ends with its test at the latest.
type process struct {
	t              *testing.T
	cmd            *exec.Cmd
	stdout, stderr output
	done           chan struct{}
}

func (s shell) command(args ...string) *exec.Cmd {
	s.t.Helper()
	path, err := binary()
	check(s.t, err)
	cmd := exec.Command(path, args...)
	cmd.Env = s.env
	return cmd
}

func (s shell) spawn(stdin io.Reader, args ...string) *process {
	s.t.Helper()
	p := &process{t: s.t, cmd: s.command(args...), done: make(chan struct{})}
	p.cmd.Stdin, p.cmd.Stdout, p.cmd.Stderr = stdin, &p.stdout, &p.stderr
	check(s.t, p.cmd.Start())
	go func() {
		_ = p.cmd.Wait() // wait reports the exit code
		close(p.done)
	}()
	s.t.Cleanup(func() {
		if p.kill(); s.t.Failed() && p.stderr.String() != "" {
			s.t.Logf("processor %s wrote:\n%.6000s", args[0], &p.stderr)
		}
	})
	return p
}

// run returns the output of a command that must succeed.
func (s shell) run(args ...string) string {
	s.t.Helper()
	return s.pipe("", args...)
}

func (s shell) pipe(stdin string, args ...string) string {
	s.t.Helper()
	p := s.spawn(strings.NewReader(stdin), args...)
	p.succeed()
	return p.stdout.String()
}

// refused returns the complaint of a command that must fail and print no result.
func (s shell) refused(args ...string) string {
	s.t.Helper()
	p := s.spawn(nil, args...)
	equal(s.t, "the exit code of "+args[0], p.wait(), 1)
	equal(s.t, "the output of "+args[0], p.stdout.String(), "")
	return p.stderr.String()
}

func (p *process) exited() bool {
	select {
	case <-p.done:
		return true
	default:
		return false
	}
}

func (p *process) wait() (code int) {
	p.t.Helper()
	eventually(p.t, "processor "+p.cmd.Args[1]+" to exit", p.exited)
	return p.cmd.ProcessState.ExitCode()
}

func (p *process) succeed() {
	p.t.Helper()
	if code := p.wait(); code != 0 {
		p.t.Fatalf("processor %s exited with %d", p.cmd.Args[1], code)
	}
}

func (p *process) kill() {
	_ = p.cmd.Process.Kill() // it may have exited
	<-p.done
}

func (p *process) terminate() {
	p.t.Helper()
	check(p.t, p.cmd.Process.Signal(syscall.SIGTERM))
}

func (p *process) stop() {
	p.t.Helper()
	p.terminate()
	p.succeed()
}

// await is eventually, for a process that must stay up meanwhile.
func (p *process) await(what string, done func() bool) {
	p.t.Helper()
	eventually(p.t, what, func() bool {
		if p.exited() {
			p.t.Fatalf("processor %s exited before %s", p.cmd.Args[1], what)
		}
		return done()
	})
}

func (p *process) awaitLog(text string) {
	p.t.Helper()
	p.await("a log line with "+text, func() bool { return strings.Contains(p.stderr.String(), text) })
}

// An instance is a `processor run`.
type instance struct {
	*process
	url string
}

var listening = regexp.MustCompile(`"http":"([^"]+)"`)

// launch starts an instance, which Postgres knows by the same ID, and does not wait for it.
func (s shell) launch(id string) *instance {
	s.t.Helper()
	return &instance{process: s.with("WEIR_INSTANCE_ID="+id, "PGAPPNAME="+id).spawn(nil, "run")}
}

func (s shell) start(id string) *instance {
	s.t.Helper()
	i := s.launch(id)
	i.awaitReadiness(http.StatusOK)
	return i
}

func (i *instance) awaitReadiness(want int) {
	i.t.Helper()
	i.awaitLog(`"http":`)
	i.url = "http://" + listening.FindStringSubmatch(i.stderr.String())[1]
	i.await("/readyz to answer "+strconv.Itoa(want), func() bool {
		status, _ := i.get("/readyz")
		return status == want
	})
}

func (i *instance) request(method, path, token string, body io.Reader) *http.Request {
	i.t.Helper()
	request, err := http.NewRequestWithContext(i.t.Context(), method, i.url+path, body)
	check(i.t, err)
	if token != "" {
		request.Header.Set("Authorization", "Bearer "+token)
	}
	return request
}

var web = &http.Client{Timeout: patience, Transport: &http.Transport{DisableKeepAlives: true}}

func (i *instance) do(request *http.Request) (status int, body string) {
	i.t.Helper()
	response, err := web.Do(request)
	check(i.t, err)
	defer func() { _ = response.Body.Close() }()
	text, err := io.ReadAll(response.Body)
	check(i.t, err)
	return response.StatusCode, string(text)
}

func (i *instance) get(path string) (status int, body string) {
	i.t.Helper()
	return i.do(i.request(http.MethodGet, path, "", nil))
}

func (i *instance) post(path, token, body string) (status int, answer string) {
	i.t.Helper()
	return i.do(i.request(http.MethodPost, path, token, strings.NewReader(body)))
}

// awaitMetric waits until a series is above zero.
func (i *instance) awaitMetric(series string) {
	i.t.Helper()
	i.await(series+" to rise", func() bool {
		_, metrics := i.get("/metrics")
		return strings.Contains(metrics, "\n"+series+" ") && !strings.Contains(metrics, "\n"+series+" 0\n")
	})
}
