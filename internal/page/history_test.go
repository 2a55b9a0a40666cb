package page

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"pi-metrics/internal/sessions"
	"pi-metrics/internal/speed"
	"pi-metrics/internal/summary"
	"pi-metrics/internal/tally"
	"pi-metrics/internal/testkit/memory"
)

// now is a Monday evening.
var now = time.Date(2026, 11, 30, 19, 50, 0, 0, time.UTC)

// at parses a time such as "2026-11-03" or "2026-11-03 14:00".
func at(text string) time.Time {
	t, err := time.Parse("2006-01-02 15:04", (text + " 00:00")[:16])
	if err != nil {
		panic(err)
	}
	return t
}

// daysAgo returns ten o'clock on an earlier day.
func daysAgo(n int) time.Time { return at("2026-11-30 10:00").AddDate(0, 0, -n) }

// A use is one run of one model. Its responses have 100 to 1,000 tokens, and no noise.
type use struct {
	model     string // "model", or "provider|model"
	at        time.Time
	responses int
	tps, ttft float64 // with no ttft, the run was not watched
	cost      float64 // with none, the tokens have no price
}

func (u use) tally() tally.Tally {
	t := tally.Tally{At: u.at, Run: u.at, Provider: "acme", Model: u.model, Role: tally.ForResponses}
	provider, name, hasProvider := strings.Cut(u.model, "|")
	if hasProvider {
		t.Provider, t.Model = provider, name
	}
	t.Responses, t.Cost = int64(max(u.responses, 1)), u.cost
	for i := range t.Responses {
		sample := tally.Sample{Output: 1000 - 100*(i%10)}
		if u.tps > 0 {
			writing := seconds(float64(sample.Output) / u.tps)
			sample.Took = seconds(max(u.ttft, 1)) + writing
			if u.ttft > 0 {
				sample.TTFT = seconds(u.ttft)
				sample.Rate = speed.Rate{Tokens: float64(sample.Output), Time: writing, Basis: speed.Measured}
			}
		}
		t.Output += sample.Output
		t.Samples = append(t.Samples, sample)
	}
	if u.cost == 0 {
		t.UnpricedTokens = t.Output
	}
	return t
}

// daily repeats the use on each day from first to last days ago.
func (u use) daily(first, last int) []tally.Tally {
	var tallies []tally.Tally
	for n := first; n >= last; n-- {
		u.at = daysAgo(n)
		tallies = append(tallies, u.tally())
	}
	return tallies
}

func (u use) today() []tally.Tally { return u.daily(0, 0) }

func spent(model, when string, cost float64) []tally.Tally {
	return []tally.Tally{use{model: model, at: at(when), cost: cost}.tally()}
}

// changed returns a use after a change to its tally. It is today unless it has a time.
func changed(u use, change func(*tally.Tally)) []tally.Tally {
	if u.at.IsZero() {
		u.at = daysAgo(0)
	}
	t := u.tally()
	change(&t)
	return []tally.Tally{t}
}

func neverAnswered(model string) []tally.Tally {
	return changed(use{model: model}, func(t *tally.Tally) {
		t.Output, t.UnpricedTokens, t.Samples = 0, 0, nil
		t.Failed[0] = 1
	})
}

func seconds(s float64) time.Duration { return time.Duration(s * float64(time.Second)) }

func addSession(h *memory.History, id, project string, lists ...[]tally.Tally) {
	tallies := slices.Concat(lists...)
	slices.SortStableFunc(tallies, func(a, b tally.Tally) int { return a.At.Compare(b.At) })
	h.Add(&sessions.Info{ID: id, Project: project, Name: "Secret plan", Began: tallies[0].At}, tallies...)
}

func historyOf(lists ...[]tally.Tally) *memory.History {
	var h memory.History
	addSession(&h, "0123456789abcdef", "/work/shop", lists...)
	return &h
}

// A checked page has methods that fail the test.
type checked struct {
	*Page
	t *testing.T
}

func ask(t *testing.T, h *memory.History, request Request) checked {
	t.Helper()
	if request.Now.IsZero() {
		request.Now = now
	}
	p, err := Of(h, request)
	if err != nil {
		t.Fatal(err)
	}
	return checked{p, t}
}

func pageOf(t *testing.T, lists ...[]tally.Tally) checked {
	t.Helper()
	return ask(t, historyOf(lists...), Request{})
}

// period takes an empty text for no bound.
func period(since, until string) Request {
	var q summary.Query
	if since != "" {
		q.Since = at(since)
	}
	if until != "" {
		q.Until = at(until)
	}
	return Request{Query: q}
}

func expect[T comparable](t *testing.T, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("\n got: %v\nwant: %v", got, want)
	}
}

// answer is empty if the page has no section whose question contains the word.
func (p checked) answer(word string) string {
	for _, s := range p.Sections {
		if strings.Contains(s.Question, word) {
			return s.Answer
		}
	}
	return ""
}

func (p checked) find(title string) (figure, bool) {
	for _, s := range p.Sections {
		for _, f := range s.Figures {
			if f.Title == title {
				return f, true
			}
		}
	}
	return figure{}, false
}

func (p checked) has(title string) bool {
	_, found := p.find(title)
	return found
}

func (p checked) figure(title string) figure {
	p.t.Helper()
	f, found := p.find(title)
	if !found {
		p.t.Fatalf("the page has no figure called %q", title)
	}
	return f
}

func (p checked) html() string {
	p.t.Helper()
	var out strings.Builder
	err := p.Write(&out)
	if err != nil {
		p.t.Fatal(err)
	}
	return out.String()
}

// expectTable compares a table as it is shown, a line for each row. A bar is its length in brackets.
func expectTable(t *testing.T, got table, want ...string) {
	t.Helper()
	got = got.withoutEmptyColumns()
	lines := []string{strings.Join(got.Headings, " | ")}
	for _, r := range got.Rows {
		texts := []string{sentences(r.Name, r.Detail)}
		for _, c := range r.Cells {
			text := sentences(c.Text, c.Detail)
			if c.Bar > 0 {
				text += fmt.Sprintf(" [%.0f]", c.Bar)
			}
			texts = append(texts, text)
		}
		lines = append(lines, strings.TrimSpace(strings.Join(texts, " | ")))
	}
	expect(t, strings.Join(lines, "\n"), strings.Join(want, "\n"))
}

// marksOf gives each mark as colour:x,y.
func marksOf(c *chart) string {
	var marks []string
	for _, m := range c.Marks {
		marks = append(marks, fmt.Sprintf("%s:%.4g,%.4g", m.Colour, m.X, m.Y))
	}
	return strings.Join(marks, " ")
}

func legendOf(c *chart) string {
	var names []string
	for _, l := range c.Legend {
		names = append(names, l.Name)
	}
	return strings.Join(names, " ")
}
