package usage

import (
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
	Network      Failure = "network"
	BadRequest   Failure = "request"
	OtherFailure Failure = "other"
)

// Failures lists every kind of failure.
var Failures = [...]Failure{RateLimit, Overload, Network, BadRequest, OtherFailure}

// Words returns f as a user reads it.
func (f Failure) Words() string { return strings.ReplaceAll(string(f), "_", " ") }

// signs are in order of weight: a provider that is out of quota or of capacity
// may well go on to blame the request or the connection.
var signs = []struct {
	kind     Failure
	statuses []int
	phrases  []string
}{
	{RateLimit, []int{429}, []string{"rate limit", "ratelimit", "usage limit", "too many requests", "quota", "throttl", "resource exhausted"}},
	{Overload, []int{503, 529}, []string{"overload", "capacity", "unavailable", "busy", "high demand"}},
	{Network, []int{408, 502, 504, 520, 522, 524}, []string{
		"connection", "fetch failed", "timed out", "timeout", "etimedout", "econn", "enotfound", "eai again",
		"socket", "network", "terminated", "stream ended", "other side closed", "bad gateway",
	}},
	{BadRequest, []int{400, 401, 402, 403, 404, 405, 413, 422}, []string{
		"invalid", "context window", "context length", "too long", "api key", "unauthorized", "authenticat",
		"forbidden", "not supported", "not found", "bad request", "credit balance",
	}},
}

// FailureOf finds the kind of an error from the start of its message, which has
// no fixed form. A leading HTTP status settles it, as the rest may quote the request.
func FailureOf(message string) Failure {
	const read = 300 // as much as the adapter forwards
	words := strings.FieldsFunc(strings.ToLower(message[:min(len(message), read)]), func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r)
	})
	hasStatus := func(words []string, statuses []int) bool {
		return slices.ContainsFunc(statuses, func(status int) bool { return slices.Contains(words, strconv.Itoa(status)) })
	}
	for _, sign := range signs {
		if hasStatus(words[:min(len(words), 1)], sign.statuses) {
			return sign.kind
		}
	}
	text := strings.Join(words, " ")
	for _, sign := range signs {
		if hasStatus(words, sign.statuses) || slices.ContainsFunc(sign.phrases, func(p string) bool { return strings.Contains(text, p) }) {
			return sign.kind
		}
	}
	return OtherFailure
}
