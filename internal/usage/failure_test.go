package usage_test

import (
	"strings"
	"testing"

	"pi-metrics/internal/usage"
)

func TestKindsOfFailure(t *testing.T) {
	for want, messages := range map[usage.Failure][]string{
		usage.RateLimit: {
			`429 {"type":"rate_limit_error"}`, `Error: {"type":"usage_limit_reached"}`, `{"error":{"status":"RESOURCE_EXHAUSTED"}}`,
			"FreeUsageLimitError", "insufficient_quota", "Throttling error: Too many tokens, please wait", `{"code":"1308"}`, "You are out of budget",
		},
		usage.Overload: {"Our servers are currently overloaded.", "503 upstream connect error", "The model is at capacity", "server_busy"},
		usage.ServerError: {
			"500 Internal Server Error", "Provider returned error", "501 no", `{"type":"error","error":{"type":"api_error"}}`,
			"Provider finish_reason: error", "An error occurred. You can retry your request", "Acme API error (500): invalid state",
		},
		usage.Network: {
			"Connection error.", "write EPIPE", "response headers timed out after 500 ms", "getaddrinfo failed",
			"websocket_connection_limit_reached", "The stream ended before message_stop", "HTTP 502",
		},
		usage.BadRequest: {
			"400 the tool fetch_network has a bad rate limit", "OpenAI API error (400): 'timeout' is missing", "No API key for provider: p",
			"Provider is not configured: p", "418 no", "Your input exceeds the context window", "prompt is too long: 500 tokens",
			"The input token count exceeds the maximum", "Please reduce the length of the messages", "request_too_large",
		},
		usage.OtherFailure: {"request 14290 went wrong", "", "The tool was aborted by a filter", strings.Repeat(" ", 300) + "timeout"},
		"":                 {"This operation was aborted", "Request was aborted", "AbortError: The operation was aborted."},
	} {
		for _, message := range messages {
			if got := usage.FailureOf(message); got != want {
				t.Errorf("%s: %q, want %q", message, got, want)
			}
		}
	}
}

func TestToolNames(t *testing.T) {
	for name, isKept := range map[string]bool{
		"bash": true, "mcp__Server.v2:read-file": true, "bash<arg>x": false, "bash -c": false, "a,b": false, "/etc/passwd": false, strings.Repeat("a", 129): false,
	} {
		if got := usage.ToolName(name); (got == name) != isKept || !isKept && got != usage.InvalidTool {
			t.Errorf("%q is kept as %q", name, got)
		}
	}
}
