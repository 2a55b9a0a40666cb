package report

import (
	"fmt"

	"pi-metrics/internal/summary"
)

// Rate formats tokens per second, marked if they are an estimate.
func Rate(s *summary.Speed) string {
	switch {
	case s == nil:
		return ""
	case s.Estimated:
		return fmt.Sprintf("≈%.1f", s.PerSecond)
	}
	return fmt.Sprintf("%.1f", s.PerSecond)
}
