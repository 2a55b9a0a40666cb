package format

import (
	"fmt"
	"strconv"
	"strings"
	"time"
	"unicode"

	"pi-metrics/internal/speed"
	"pi-metrics/internal/usage"
)

// Unknown stands for a value that could not be measured.
const Unknown = "n/a"

// Duration formats d as 2.0s, 1m 19.1s or 1h 12m 3.4s. It rounds before it
// picks the units, so that 59.96 s never reads 60.0s.
func Duration(d time.Duration) string {
	const tenth = time.Second / 10
	d = d.Round(tenth)
	return withUnits(d, " ", fmt.Sprintf("%d.%ds", d%time.Minute/time.Second, d%time.Second/tenth))
}

// Timer formats d as 5s, 1m19s or 1h2m3s. It rounds down, as a stopwatch does.
func Timer(d time.Duration) string {
	return withUnits(d, "", fmt.Sprintf("%ds", d%time.Minute/time.Second))
}

func withUnits(d time.Duration, space, seconds string) string {
	hours, minutes := d/time.Hour, d%time.Hour/time.Minute
	switch {
	case hours > 0:
		return fmt.Sprintf("%dh%s%dm%s%s", hours, space, minutes, space, seconds)
	case minutes > 0:
		return fmt.Sprintf("%dm%s%s", minutes, space, seconds)
	}
	return seconds
}

var tokenUnits = []struct {
	size   int64
	suffix string
}{{1e3, "K"}, {1e6, "M"}, {1e9, "B"}}

// Tokens formats n as 999, 1K, 1.2K, 1M or 1B. It rounds before it picks the
// unit, so that 999,950 never reads 1000K.
func Tokens(n int64) string {
	if n < 1000 {
		return strconv.FormatInt(n, 10)
	}
	var tenths int64 // of the unit
	var suffix string
	for _, unit := range tokenUnits {
		tenth := unit.size / 10
		tenths = (n + tenth/2) / tenth
		suffix = unit.suffix
		if tenths < 10_000 {
			break
		}
	}
	number := fmt.Sprintf("%d.%d", tenths/10, tenths%10)
	return strings.TrimSuffix(number, ".0") + suffix
}

// Rate formats r as 227.8, as ≈66.7 if it is not a measurement, or as n/a.
func Rate(r speed.Rate) string {
	if r.Basis == speed.Absent {
		return Unknown
	}
	figure := strconv.FormatFloat(r.PerSecond(), 'f', 1, 64)
	if r.Basis < speed.Measured {
		return "≈" + figure
	}
	return figure
}

// Cost formats dollars as $1.234567.
func Cost(dollars float64) string { return fmt.Sprintf("$%.6f", dollars) }

// CacheHit formats the share of the prompt that was read from the cache. It
// rounds down, so that only a full hit reads 100%.
func CacheHit(u usage.Usage) string {
	if u.Prompt() <= 0 {
		return Unknown
	}
	return fmt.Sprintf("%d%%", u.CacheRead*100/u.Prompt())
}

// IsControl reports whether a terminal would obey r rather than show it.
func IsControl(r rune) bool {
	return unicode.In(r, unicode.Cc, unicode.Zl, unicode.Zp, unicode.Bidi_Control)
}

// Printable replaces each control character with its escape, such as \x1b, so that
// a name from a file cannot move the cursor or change the colours.
func Printable(s string) string {
	var b strings.Builder
	for _, r := range s {
		if IsControl(r) {
			b.WriteString(strings.Trim(strconv.QuoteRune(r), "'"))
		} else {
			b.WriteRune(r)
		}
	}
	return b.String()
}
