package api

import (
	"context"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"weir/internal/pipeline"
)

func TestARequestThatStillWaitsAtShutdownIsAnswered(t *testing.T) {
	policy, err := pipeline.New(pipeline.Defaults())
	if err != nil {
		t.Fatal(err)
	}
	settings, server, stopped := Defaults(), httptest.NewUnstartedServer(nil), make(chan error, 1)
	settings.Token, settings.Timeout = "0123456789abcdef", 1<<40
	backend := &Backend{Restorer: &Restorer{Policy: policy.Fixed}, EventBytes: 1 << 20, Exchange: func(ctx context.Context, _ Event) ([]byte, error) {
		go func() { stopped <- server.Config.Shutdown(t.Context()) }()
		<-ctx.Done()
		return nil, ErrUnanswered
	}}
	server.Config = NewServer(Options{
		Settings: settings, Backend: func() *Backend { return backend },
		Observe: func(string) func(string, error) { return func(string, error) {} },
	})
	server.Start()
	defer server.Close()
	request, _ := http.NewRequestWithContext(t.Context(), http.MethodPost, server.URL+"/v1/events", strings.NewReader(`{"session_id":"s","role":"user","content":"Hi"}`))
	request.Header.Set("X-Api-Key", settings.Token)
	response, err := server.Client().Do(request)
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = response.Body.Close() }()
	if body, _ := io.ReadAll(response.Body); response.StatusCode != http.StatusGatewayTimeout || !strings.Contains(string(body), "same event_id") {
		t.Errorf("got %d: %s", response.StatusCode, body)
	}
	if err := <-stopped; err != nil {
		t.Error(err)
	}
}
