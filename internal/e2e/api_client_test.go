package e2e

import (
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/getkin/kin-openapi/openapi3"
	"github.com/getkin/kin-openapi/openapi3filter"
	"github.com/getkin/kin-openapi/routers"
	"github.com/getkin/kin-openapi/routers/gorillamux"

	"weir/schemas"
)

var apiRouter = sync.OnceValues(func() (routers.Router, error) {
	openapi3filter.RegisterBodyDecoder("application/x-ndjson", openapi3filter.PlainBodyDecoder)
	document, err := openapi3.NewLoader().LoadFromData(schemas.OpenAPI)
	if err != nil {
		return nil, err
	}
	return gorillamux.NewRouter(document)
})

// An apiClient holds a token, and checks every response against the OpenAPI file.
type apiClient struct {
	*instance
	token   string
	headers []string // names and values in turn
}

func apiToken(name string) string { return name + "-0123456789abcdef" }

// apiTokens returns an api section with a token for each "name: rights[; more settings]".
func apiTokens(tokens ...string) string {
	yaml := "api:\n  tokens:\n"
	for _, token := range tokens {
		name, rest, _ := strings.Cut(token, ": ")
		rights, more, _ := strings.Cut(rest, "; ")
		yaml += fmt.Sprintf("    %s: {token: %s, rights: [%s], %s}\n", name, apiToken(name), rights, more)
	}
	return yaml
}

func (i *instance) as(name string) apiClient { return apiClient{instance: i, token: apiToken(name)} }

func (s *site) asAdmin(i *instance) apiClient { return apiClient{instance: i, token: s.stack.APIToken} }

func (c apiClient) with(headers ...string) apiClient {
	c.headers = slices.Concat(c.headers, headers)
	return c
}

type apiReply struct {
	t      *testing.T
	what   string
	status int
	header http.Header
	body   string
}

// ask takes a method and a path, as in "GET /v1/me".
func (c apiClient) ask(route, body string) apiReply {
	c.t.Helper()
	return c.stream(route, strings.NewReader(body))
}

// stream reports a failure without stopping the test, so that any goroutine may call it.
func (c apiClient) stream(route string, body io.Reader) apiReply {
	c.t.Helper()
	method, path, _ := strings.Cut(route, " ")
	request, reply := c.request(method, path, c.token, body), apiReply{t: c.t, what: route, body: "{}"}
	for pair := range slices.Chunk(c.headers, 2) {
		request.Header.Set(pair[0], pair[1])
	}
	response, err := web.Do(request)
	if err != nil {
		c.t.Errorf("%s: %v", route, err)
		return reply
	}
	defer func() { _ = response.Body.Close() }()
	text, err := io.ReadAll(response.Body)
	reply.status, reply.header, reply.body = response.StatusCode, response.Header, string(text)
	if err == nil {
		err = reply.conforms(request)
	}
	if err != nil {
		c.t.Errorf("%s answered %d, which is not as the OpenAPI file says: %.1500v", route, reply.status, err)
	}
	return reply
}

func (r apiReply) conforms(request *http.Request) error {
	router, err := apiRouter()
	if err != nil {
		return err
	}
	route, parameters, err := router.FindRoute(request)
	if err != nil { // the error of any operation will do
		if r.status != http.StatusNotFound && r.status != http.StatusMethodNotAllowed {
			return err
		}
		request = request.Clone(request.Context())
		request.Method, request.URL.Path, request.URL.RawPath = http.MethodGet, "/v1/me", ""
		return r.conforms(request)
	}
	return openapi3filter.ValidateResponse(request.Context(), &openapi3filter.ResponseValidationInput{
		RequestValidationInput: &openapi3filter.RequestValidationInput{Request: request, PathParams: parameters, Route: route},
		Status:                 r.status, Header: r.header, Body: io.NopCloser(strings.NewReader(r.body)),
		Options: &openapi3filter.Options{IncludeResponseStatus: true},
	})
}

// outcome is "200", or the status and the error's code.
func (r apiReply) outcome() string {
	r.t.Helper()
	if r.status == http.StatusOK {
		return "200"
	}
	return fmt.Sprint(r.status, " ", decode[answer](r.t, r.body).Error.Code)
}

func (r apiReply) expect(outcome string) apiReply {
	r.t.Helper()
	if got := r.outcome(); got != outcome {
		r.t.Errorf("%s: got %s, want %s: %.500s", r.what, got, outcome, r.body)
	}
	return r
}

// ok returns the body of a reply that must be a 200.
func (r apiReply) ok() string {
	r.t.Helper()
	if r.status != http.StatusOK {
		r.t.Fatalf("%s: got %d: %.500s", r.what, r.status, r.body)
	}
	return strings.TrimSpace(r.body)
}

func (r apiReply) record() record {
	r.t.Helper()
	got := decode[record](r.t, r.ok())
	got.raw = r.ok()
	return got
}

func (c apiClient) publish(event string) record {
	c.t.Helper()
	return c.ask("POST /v1/events", event).record()
}

const heldRefunds = `profiles: {default: {tools: {rules: [{id: refunds, when: 'tool == "refund"', decision: review, reason: ask}]}}}` + "\n"

// holdRefund starts a session with an address in its vault, and the call c1 waiting for a review.
func (c apiClient) holdRefund(envelope object) {
	c.t.Helper()
	c.publish(within(envelope, object{"role": "user", "content": "Refund me, and write to ana@example.com"}))
	equal(c.t, "the call", c.publish(within(envelope, call("c1", "refund", object{"email": "[EMAIL_ADDRESS_1]"}))).Decision, "review")
}

func within(envelope, members object) string {
	all := object{}
	for _, part := range []object{envelope, members} {
		for name, value := range part {
			all[name] = value
		}
	}
	return encode(all)
}

type apiReviews struct {
	Reviews []struct {
		SessionID string `json:"session_id"`
		Tenant    string `json:"tenant"`
		CallID    string `json:"call_id"`
	} `json:"reviews"`
	More bool `json:"more"`
}

// waiting lists the review queue as "tenant/session/call".
func (c apiClient) waiting(query string) string {
	c.t.Helper()
	queue := decode[apiReviews](c.t, c.ask("GET /v1/reviews"+query, "").ok())
	var calls []string
	for _, r := range queue.Reviews {
		calls = append(calls, r.Tenant+"/"+r.SessionID+"/"+r.CallID)
	}
	if queue.More {
		calls = append(calls, "more")
	}
	return strings.Join(calls, " ")
}
