package report

import (
	"strconv"
	"time"

	"pi-metrics/internal/format"
	"pi-metrics/internal/tally"
)

// The figures of a table. Each is empty where there is nothing to say.

func count(n int64) string {
	if n == 0 {
		return ""
	}
	return strconv.FormatInt(n, 10)
}

func tokens(n int64) string {
	if n == 0 {
		return ""
	}
	return format.Tokens(n)
}

// ToolTime formats a time of a tool's, marked if it is an estimate.
func ToolTime(t tally.Tool, d time.Duration) string {
	if t.Estimated && d > 0 {
		return "≈" + format.Length(d)
	}
	return format.Length(d)
}
