package report

import (
	"testing"

	"pi-metrics/internal/summary"
)

func TestRateWithInterval(t *testing.T) {
	for want, speed := range map[string]*summary.Speed{
		"":          nil,
		"≈105 ±11%": {PerSecond: 104.6, Low: 94, High: 117, Estimated: true},
		"52.3 ±4%":  {PerSecond: 52.34, Low: 50.3, High: 54.5},
		"50.0 ±1%":  {PerSecond: 50, Low: 49.99, High: 50.01},
		"≈0.4 ±25%": {PerSecond: 0.4, Low: 0.3, High: 0.5, Estimated: true},
	} {
		got := RateWithInterval(speed)
		if got != want {
			t.Errorf("%+v is %q, not %q", speed, got, want)
		}
	}
}
