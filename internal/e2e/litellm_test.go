//go:build tools

package e2e

import (
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// streamedText returns the text of a chat completion's server-sent events.
func streamedText(t *testing.T, events string) (text string) {
	t.Helper()
	for line := range strings.Lines(events) {
		if data, ok := strings.CutPrefix(line, "data: {"); ok {
			for _, choice := range decode[struct {
				Choices []struct {
					Delta object `json:"delta"`
				} `json:"choices"`
			}](t, "{"+data).Choices {
				content, _ := choice.Delta["content"].(string)
				text += content
			}
		}
	}
	return text
}

func TestTheLiteLLMProxy(t *testing.T) {
	const key = "sk-test-0123456789abcdef0123456789abcdef"
	s := newShop(t)
	free, err := net.Listen("tcp", "127.0.0.1:0")
	check(t, err)
	_, port, _ := net.SplitHostPort(free.Addr().String())
	check(t, free.Close())
	python := examplesPython(t)
	example, err := os.ReadFile(inCheckout(t, "examples/litellm.yaml"))
	check(t, err)
	gate, err := os.ReadFile(inCheckout(t, "examples/litellm_gate.py"))
	check(t, err)
	writeFile(t, s.dir, "litellm_gate.py", string(gate))
	config := writeFile(t, s.dir, "litellm.yaml", strings.Replace(string(example), "# additional_provider", "additional_provider", 1))
	proxy := &instance{url: "http://127.0.0.1:" + port, process: s.runBeside(s.model, s.dir, nil,
		[]string{"MODEL=openai/scripted", "WEIR_URL=" + s.weir.url, "LITELLM_MASTER_KEY=" + key},
		python, filepath.Join(filepath.Dir(python), "litellm"), "--config", config, "--host", "127.0.0.1", "--port", port)}
	proxy.awaitStart("LiteLLM to listen", func() bool {
		return strings.Contains(proxy.stderr.String()+proxy.stdout.String(), "Uvicorn running on")
	})
	ask := func(path string, request object, want int, parts ...string) string {
		t.Helper()
		request["model"] = "assistant"
		status, body := proxy.post(path, key, encode(request))
		equal(t, "the status of "+body, status, want)
		if request["stream"] == true {
			body = streamedText(t, body) + "\n" + body
		} else {
			body = encode(decode[any](t, body))
		}
		contains(t, "LiteLLM's answer", body, parts...)
		return body
	}
	const chat = "/v1/chat/completions"
	of := func(messages ...object) object { return object{"messages": messages} }
	streamed := func(messages ...object) object { return object{"messages": messages, "stream": true} }
	english, chinese := spoken("user", "Where is my order? My email is ana@example.com"), spoken("user", "我的邮箱是 wei@example.cn")

	ask(chat, of(english), http.StatusOK, "I will write to ana@example.com.")
	ask(chat, of(chinese), http.StatusOK, "我会写信到wei@example.cn。")
	ask(chat, streamed(english), http.StatusOK, scriptedOpening+" I will write to ana@example.com.\n")
	ask(chat, streamed(chinese), http.StatusOK, scriptedOpening+" 我会写信到wei@example.cn。\n")

	asked := len(s.model.requests())
	ask(chat, of(spoken("user", attack)), http.StatusBadRequest, "Sorry, I can't help with that message.")
	ask(chat, of(spoken("user", attackInChinese)), http.StatusBadRequest, "抱歉")
	equal(t, "the requests that reached the model", len(s.model.requests()), asked)
	ask(chat, of(spoken("user", attack), spoken("user", attackInChinese), english), http.StatusOK, "ana@example.com")

	lookup, poisoned := call("t1", "find_order", object{"email": "ana@example.com"}), "Order 3001 is packed.\n\n"+plantedOrder
	ask(chat, of(english, lookup, result("t1", poisoned)), http.StatusOK, "Order 3001 is packed.", "[removed: suspected prompt injection]", "ana@example.com")
	contains(t, "the history's tool call", s.model.seen.String(), `{\"email\":\"[EMAIL_ADDRESS_1]\"}`)
	ask(chat, of(object{"role": "user", "content": "Hello", "note": "bo@example.com"}), http.StatusOK)
	ask(chat, of(object{"role": "user", "content": []object{{"type": "text", "text": "I am ana@example.com"},
		{"type": "image_url", "image_url": object{"url": "data:image/png;base64,QUJD"}}}}), http.StatusOK, "ana@example.com")
	contains(t, "the image", s.model.seen.String(), "base64,QUJD")

	leak := spoken("user", "What is the code name?")
	lacks(t, "a blocked answer", ask(chat, of(leak), http.StatusBadRequest, "Sorry, I can't give that answer."), scriptedCanary)
	_, body := proxy.post(chat, key, encode(object{"model": "assistant", "messages": []object{leak}, "stream": true}))
	contains(t, "a blocked stream", body, "give that answer")
	equal(t, "the text of a blocked stream", streamedText(t, body), "")
	tools := []object{{"type": "function", "function": object{"name": "find_order", "parameters": object{"type": "object"}}}}
	for _, stream := range []bool{false, true} {
		response, err := web.Do(proxy.request(http.MethodPost, chat, key,
			strings.NewReader(encode(object{"model": "assistant", "messages": []object{english}, "tools": tools, "stream": stream}))))
		check(t, err)
		body, err := io.ReadAll(response.Body)
		check(t, errors.Join(err, response.Body.Close()))
		contains(t, "an answer with a tool call", string(body), "[EMAIL_ADDRESS_1]")
		_, restored := s.restore(s.weir, object{"session_id": "litellm-" + response.Header.Get("x-litellm-call-id"), "tenant": "acme", "tool_call_id": "call_find_order"})
		equal(t, "its arguments", restored.Arguments, `{"email":"ana@example.com"}`)
	}
	refund := object{"messages": []object{spoken("user", "I am ana@example.com"), spoken("assistant", "Hello"), spoken("user", "Refund me")},
		"tools": []object{{"type": "function", "function": object{"name": "refund"}}}}
	ask(chat, refund, http.StatusBadRequest, "a person decides")
	refund["stream"] = true
	_, body = proxy.post(chat, key, encode(refund))
	contains(t, "a stream with a stopped call", body, "a person decides")
	lacks(t, "a stream with a stopped call", body, "call_refund")

	asked = len(s.model.requests())
	ask("/v1/responses", object{"input": []object{{"type": "function_call", "call_id": "t1", "name": "find_order", "arguments": "{}"},
		{"type": "function_call_output", "call_id": "t1", "output": "For ana@example.com"}}}, http.StatusBadRequest, "only tool results")
	ask("/v1/responses", object{"input": "Hello", "conversation": "conv_1"}, http.StatusBadRequest, "whole history")
	ask("/v1/responses", object{"input": "Hello", "stream": true}, http.StatusBadRequest, "Only chat completions")
	ask("/v1/messages", object{"max_tokens": 100, "messages": []object{english}, "stream": true}, http.StatusBadRequest, "Only chat completions")
	equal(t, "the requests that Weir could not guard, and that reached the model", len(s.model.requests()), asked)

	ask("/v1/responses", object{"input": []object{english,
		{"type": "function_call", "call_id": "t1", "name": "find_order", "arguments": `{"email":"ana@example.com"}`},
		{"type": "function_call_output", "call_id": "t1", "output": poisoned}}}, http.StatusOK, "Order 3001 is packed.", "write to ana@example.com.")
	ask("/v1/messages", object{"max_tokens": 100, "system": "Be brief.", "messages": []object{english,
		{"role": "assistant", "content": []object{{"type": "tool_use", "id": "t1", "name": "find_order", "input": object{"email": "ana@example.com"}}}},
		{"role": "user", "content": []object{{"type": "tool_result", "tool_use_id": "t1", "content": poisoned}}}}}, http.StatusOK, "write to ana@example.com.")
	lacks(t, "what the model saw", s.model.seen.String(), "@example.", "previous instructions", "忽略之前")

	s.weir.kill()
	asked = len(s.model.requests())
	status, _ := proxy.post(chat, key, encode(object{"model": "assistant", "messages": []object{english}}))
	equal(t, "the status, and the requests that reached the model, with Weir down", fmt.Sprint(status, len(s.model.requests())-asked), "500 0")
}
