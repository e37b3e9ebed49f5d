package llm

import (
	"bytes"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
)

const (
	completionsPath  = "/chat/completions"
	maxResponseBytes = 1 << 20
)

var (
	errOversized = fmt.Errorf("the response is over %d bytes", maxResponseBytes)
	// errURL stands in for the parser's error, which quotes the password.
	errURL = errors.New("llm.url is not a URL")
)

// post makes one attempt, and returns what the model wrote.
func (c *Client) post(ctx context.Context, body []byte) (string, error) {
	target, err := url.JoinPath(c.options.URL, completionsPath)
	if err != nil {
		return "", errURL
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, target, bytes.NewReader(body))
	if err != nil || request.URL.Host == "" {
		return "", errURL
	}
	request.Header.Set("Content-Type", "application/json")
	if c.options.Key != "" {
		request.Header.Set("Authorization", "Bearer "+c.options.Key)
	}
	response, err := c.http.Do(request)
	if err != nil {
		return "", networkError(err)
	}
	defer func() { _ = response.Body.Close() }()

	if code := response.StatusCode; code != http.StatusOK {
		// The body and the status line are the server's words, and often quote the request.
		err := fmt.Errorf("the endpoint answered %d %s", code, http.StatusText(code))
		if code == http.StatusTooManyRequests || code >= http.StatusInternalServerError {
			return "", passingError{err, retryAfter(response.Header)}
		}
		return "", err
	}
	data, err := io.ReadAll(io.LimitReader(response.Body, maxResponseBytes+1))
	if err != nil {
		return "", networkError(err)
	}
	if len(data) > maxResponseBytes {
		return "", errOversized
	}
	return readCompletion(data)
}

// networkError keeps only the causes that are known to be safe: net/http's own errors quote the URL and malformed responses.
func networkError(err error) error {
	if cause, ok := errors.AsType[*net.OpError](err); ok {
		return passingError{error: cause}
	}
	if cause, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		return passingError{error: cause}
	}
	return passingError{error: errors.New("the connection broke, or did not speak the URL's protocol")}
}
