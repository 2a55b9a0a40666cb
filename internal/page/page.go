// Package page makes the report that is one HTML file. Every figure and sentence is
// worked out here, from the same summaries as the table, and the page's script only
// draws. The page is made to be sent, so no path and no session's name gets onto it.
package page

import (
	"time"

	"pi-metrics/internal/summary"
)

// A Request says which page to make.
type Request struct {
	Query summary.Query // its period and filters count, and its grouping and order do not
	Now   time.Time     // in the zone that the page's times are in

	// Rolling says that the period was given as a length, such as 7d. It is then not
	// taken for a week or a month, even if it happens to begin with one.
	Rolling bool
	// OneDirectory says that the history holds only the sessions of one directory.
	OneDirectory bool
}

// A Page is ready to be written.
type Page struct {
	Scope      []string // the period and the filters
	Answer     string
	Advice     string // in place of the totals and sections, if there is no usage
	Totals     []total
	TotalsNote string // what the totals are compared with, or why they are not
	Sections   []section
	Footer     string

	// Warnings say how the query's names were understood. They may hold paths, so
	// they are for the person who asked, and are not written on the page.
	Warnings []string
}

// A section answers one question.
type section struct {
	Question, Answer string
	Figures          []figure
}

// Of makes the page for a request.
func Of(history summary.History, request Request) (*Page, error) {
	d, err := read(history, request)
	if err != nil {
		return nil, err
	}
	p := &Page{Scope: d.scope(), Footer: d.footer(), Warnings: d.projects.Notes}
	if d.isEmpty() {
		p.Answer, p.Advice = adviceFor(request.Query)
		return p, nil
	}

	p.Answer, p.Totals, p.TotalsNote = d.totalsAnswer(), d.totals(), d.totalsNote()
	for _, s := range []section{d.whichModel(), d.whereMoney(), d.hasItSlowed(), d.whereTime()} {
		if s.Answer != "" {
			p.Sections = append(p.Sections, s)
		}
	}
	return p, nil
}

func adviceFor(q summary.Query) (answer, advice string) {
	if q.Filtered() {
		return "No usage matches.", "To see all usage, leave out the period and the filters: pi-metrics --html"
	}
	return "No usage yet.", "Send Pi a prompt and ask again. If Pi keeps its sessions in an unusual place, add them: pi-metrics import DIR"
}
