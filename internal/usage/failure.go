package usage

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"
)

// Failure is the kind of error that a response ended in. The history stores these values.
type Failure string

// The kinds of failure.
const (
	RateLimit    Failure = "rate_limit"
	Overload     Failure = "overload"
	ServerError  Failure = "server"
	Network      Failure = "network"
	BadRequest   Failure = "request"
	OtherFailure Failure = "other"
)

// Failures lists every kind of failure.
var Failures = [...]Failure{RateLimit, Overload, ServerError, Network, BadRequest, OtherFailure}

// Words returns f as a user reads it.
func (f Failure) Words() string {
	words := map[Failure]string{RateLimit: "rate limit", ServerError: "server error", BadRequest: "refused"}
	return cmp.Or(words[f], string(f))
}

// A failureRule says which HTTP statuses and phrases show one kind of failure.
// Phrases are in lower case, with one space in place of any punctuation.
type failureRule struct {
	kind     Failure
	statuses []int
	phrases  []string
}

// failureRules cover the errors that Pi retries, and those that it takes for a
// full context. The first rule that fits decides, because a provider that is out
// of quota or capacity often goes on to blame the request or the connection.
var failureRules = []failureRule{
	{RateLimit, []int{429}, []string{
		"rate limit", "ratelimit", "usage limit", "usagelimit", "too many requests", "quota", "throttl",
		"resource exhausted", "resourceexhausted", "rate increased too quickly", "retry delay", "available balance",
		"out of budget", "billing", "allowance", "reached your monthly", "reached today s", "code 1308", "ultra plan",
	}},
	{Overload, []int{503, 529}, []string{"overload", "capacity", "unavailable", "busy", "high demand", "admission ceiling"}},
	// These say that the prompt does not fit the model's context.
	{BadRequest, []int{413}, []string{
		"context window", "context length", "context size", "too long", "too large", "too many tokens", "token limit",
		"max length", "prompt length", "input length", "input token count", "reduce the length", "exceeds the limit of",
		"body exceeds",
	}},
	{Network, []int{408, 502, 504, 520, 522, 524, 525}, []string{
		"connection", "fetch failed", "failed reason", "timed out", "time out", "timeout", "etimedout", "econn", "epipe",
		"enotfound", "eai again", "getaddrinfo", "socket", "network", "terminated", "other side closed", "bad gateway",
		"upstream connect", "reset before headers", "stream ended", "ended without", "stream was interrupted",
		"stream failed", "stream disconnected", "stream read error", "stream has been canceled", "did not get a response",
		"cut short", "before it was complete",
	}},
	{ServerError, []int{500}, []string{
		"server error", "servererror", "internal error", "internalerror", "type api error", "provider returned",
		"provider failed", "provider stopped with", "finish reason error", "upstream", "schema enforcement failed",
		"empty response", "stopped before completing", "failure while generating", "retry your request",
		"try your request again", "repeat the request later",
	}},
	{BadRequest, []int{400, 401, 402, 403, 404, 405, 422}, []string{
		"invalid", "api key", "unauthorized", "authenticat", "forbidden", "not supported", "not found", "bad request",
		"credit balance", "not configured", "is required",
	}},
}

var (
	// leadingStatus finds the status in "400 ..." and in "OpenAI API error (400): ...".
	leadingStatus = regexp.MustCompile(`^(?:(?:[a-z]+ ){0,4}?(?:error|http|status|status code) )?([45]\d\d)\b`)
	// onlyAborted matches the error that a provider's client gives when the user stops a request.
	onlyAborted = regexp.MustCompile(`^(?:aborterror |error )?(?:this |the )?(?:operation|request) (?:was )?aborted$`)
)

// FailureOf finds the kind of an error from its message, which has no fixed form.
// It returns "" for an error that only says that the user stopped the request.
func FailureOf(message string) Failure {
	// The adapter forwards only this much, and a file must give the same answer.
	const lengthRead = 300
	start := strings.ToLower(message[:min(len(message), lengthRead)])
	words := strings.FieldsFunc(start, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	text := strings.Join(words, " ")
	if onlyAborted.MatchString(text) {
		return ""
	}

	// A status at the start decides, because the rest may quote the request.
	if match := leadingStatus.FindStringSubmatch(text); match != nil {
		status, _ := strconv.Atoi(match[1]) // The pattern allows only digits.
		return failureOfStatus(status)
	}
	for _, rule := range failureRules {
		hasStatus := slices.ContainsFunc(rule.statuses, func(status int) bool { return slices.Contains(words, strconv.Itoa(status)) })
		hasPhrase := slices.ContainsFunc(rule.phrases, func(phrase string) bool { return strings.Contains(text, phrase) })
		if hasStatus || hasPhrase {
			return rule.kind
		}
	}
	return OtherFailure
}

func failureOfStatus(status int) Failure {
	for _, rule := range failureRules {
		if slices.Contains(rule.statuses, status) {
			return rule.kind
		}
	}
	if status < 500 {
		return BadRequest
	}
	return ServerError
}
