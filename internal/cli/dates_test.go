package cli

import (
	"strings"
	"testing"
	"time"
)

func TestOnALength(t *testing.T) {
	now := time.Date(2027, 3, 31, 12, 0, 0, 0, time.UTC)
	for text, want := range map[string]string{"1mo": "03-01 open", "Last 7 days": "03-25 open", "24h": "03-30 open", "2 days ago": "03-29 03-30", "last week": "03-22 03-29"} {
		from, to, err := periodOf(text, text, now)
		if got := from.Format("01-02 ") + strings.Replace(to.Format("01-02"), "01-01", "open", 1); err != nil || got != want {
			t.Errorf("%s: %s, %v", text, got, err)
		}
	}
}

func TestDatesAsPeopleTypeThem(t *testing.T) {
	now := time.Date(2027, 1, 2, 0, 40, 0, 0, time.FixedZone("", 9*3600)) // a Saturday
	for want, texts := range map[string][]string{
		"2026-05-06 00:00 to 05-07 00:00": {"2026-05-06", "20260506", "2026/05/06", "2026.5.6", " May 6, 2026", "6 may 2026", "6 May", "may 6", "２０２６年５月６日"},
		"2026-05-26 00:00 to 05-27 00:00": {"26/05/2026", "5/26/2026"},
		"2026-05-01 00:00 to 06-01 00:00": {"2026-05", "2026/5", "May 2026", "May", "05/2026"},
		"2026-01-01 00:00 to 01-01 00:00": {"2026", "last year"},
		"2027-01-02 00:00 to 01-03 00:00": {"today", "Today", "1d"},
		"2027-01-01 00:00 to 01-02 00:00": {"yesterday", "1 day ago", "Friday", "1 January"},
		"2026-12-27 00:00 to 12-28 00:00": {"7d", "7D", "7 days", "last 7 days", "1w", "6 days ago"},
		"2026-12-20 00:00 to 12-21 00:00": {"2w", "2 weeks"},
		"2026-12-28 00:00 to 01-04 00:00": {"this week", "2026-W53"},
		"2026-12-01 00:00 to 01-01 00:00": {"last month", "last-month"},
		"2027-01-01 00:30 to 01-01 00:45": {"24h", "24 hours", "2027-01-01 00:35", "2026-12-31T15:35:00Z"},
		"is ambiguous":                    {"05/06/2026", "5.6.2026"},
		"is not a date":                   {"0d", "3m", "2026-13", "2027-02-30", "05/06/26", "soon", "1.5d", "-", "2025-W53", "2026-W0"},
	} {
		for _, text := range texts {
			from, to, err := spanOf(text, now)
			got := from.Format("2006-01-02 15:04") + " to " + to.Format("01-02 15:04")
			if err != nil {
				got = err.Error()
			}
			if !strings.Contains(got, want) {
				t.Errorf("%q: %s, want %s", text, got, want)
			}
		}
	}
}
