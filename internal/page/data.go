package page

import (
	"slices"
	"time"

	"pi-metrics/internal/stats"
	"pi-metrics/internal/summary"
	"pi-metrics/internal/tally"
)

// mostRows is the length of a ranked list, such as the most expensive sessions.
const mostRows = 8

// data is all that a page is made from.
type data struct {
	Request
	total                     *summary.Row
	projects, sessions, tools *summary.Summary // the first mostRows of each
	models                    models
	projectNames              uniqueNames
	calendar                  calendar
	byDate, byHour            []*summary.Row // each also by model
	byContext                 []*summary.Row
	previous                  *previousPeriod // nil if the period has no start
}

func (d *data) isEmpty() bool { return len(d.projects.Rows) == 0 }

func read(history summary.History, request Request) (*data, error) {
	request.Query.By, request.Query.Sort, request.Query.Top = nil, nil, 0
	d := &data{Request: request, projectNames: uniqueNames{}}
	err := d.readRankings(history)
	if err != nil || d.isEmpty() {
		return d, err
	}

	// This needs a pass of its own, because the first pass tells how long the period is.
	d.calendar = calendarOf(d.total.First, d.total.Last)
	err = d.readBreakdowns(history)
	if err != nil {
		return nil, err
	}
	err = d.readResponses(history)
	if err != nil {
		return nil, err
	}
	d.previous, err = readPreviousPeriod(history, request)
	return d, err
}

type grouping = []*summary.Dimension

func (d *data) readRankings(history summary.History) error {
	q := d.Query
	q.By, q.Top = grouping{summary.Project}, mostRows
	summaries, err := summary.OfEach(history, q, grouping{summary.Session}, grouping{summary.Tool})
	if err != nil {
		return err
	}
	d.projects, d.sessions, d.tools = summaries[0], summaries[1], summaries[2]
	d.total = d.projects.Total
	return nil
}

func (d *data) readBreakdowns(history summary.History) error {
	q := d.Query
	q.By = grouping{summary.Model}
	summaries, err := summary.OfEach(history, q,
		grouping{d.calendar.step, summary.Model}, grouping{summary.Hour, summary.Model}, grouping{summary.Context})
	if err != nil {
		return err
	}
	hasNoDate := func(r *summary.Row) bool { return r.First.IsZero() }
	d.models = modelsOf(summaries[0])
	d.byDate = slices.DeleteFunc(summaries[1].Rows, hasNoDate)
	d.byHour = slices.DeleteFunc(summaries[2].Rows, hasNoDate)
	d.byContext = summaries[3].Rows
	return nil
}

// readResponses gives each model its responses day by day. A trend needs the weeks
// before the recent days, even where those lie before the period.
func (d *data) readResponses(history summary.History) error {
	q := d.Query
	trendStart := d.startOfLastDays(stats.TrendDays)
	if q.Since.After(trendStart) {
		q.Since = trendStart
	}
	daysByModel, err := summary.DailyResponses(history, q)
	if err != nil {
		return err
	}
	for _, m := range d.models {
		days := daysByModel[m.Model]
		m.days = daysFrom(days, d.Query.Since)
		m.trendDays = daysFrom(days, trendStart)
	}
	return nil
}

// daysFrom leaves out the days that end before start.
func daysFrom(days []stats.Day, start time.Time) []stats.Day {
	first := slices.IndexFunc(days, func(day stats.Day) bool { return midnight(day.Date, 1).After(start) })
	if first < 0 {
		return nil
	}
	return days[first:]
}

// isInProgress reports whether the period has not ended yet.
func (r Request) isInProgress() bool { return r.Query.Until.IsZero() || r.Query.Until.After(r.Now) }

// end returns the end of the period or, if that is still to come, of the current
// quarter of an hour. The history cannot be cut more finely.
func (r Request) end() time.Time {
	if r.isInProgress() {
		return r.Now.Truncate(tally.Slot).Add(tally.Slot)
	}
	return r.Query.Until
}

// startOfLastDays returns when the period's last n days begin.
func (r Request) startOfLastDays(n int) time.Time {
	lastMoment := r.end().Add(-time.Nanosecond)
	return midnight(lastMoment, 1-n)
}
