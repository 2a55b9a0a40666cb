package report

import (
	"encoding/csv"
	"io"
	"slices"
	"strings"

	"pi-metrics/internal/format"
	"pi-metrics/internal/sessions"
	"pi-metrics/internal/summary"
)

// SummaryCSV writes a summary's rows. It has no total, which a spreadsheet
// would add to the sum of a column.
func SummaryCSV(w io.Writer, s *summary.Summary) error {
	q := s.Query
	// An empty row gives the headings, also where there is no other.
	empty := &summary.Row{Keys: make([]string, len(q.By))}
	if groupsBy(summary.Session, summary.Run)(q) {
		empty.Session = new(sessions.Info)
	}
	var headings []string
	for _, f := range csvFields(empty, q) {
		headings = append(headings, f.name)
	}

	out := csv.NewWriter(w)
	_ = out.Write(headings) // Error returns any error.
	for _, r := range s.Rows {
		var record []string
		for _, f := range csvFields(r, q) {
			record = append(record, csvText(f.value))
		}
		_ = out.Write(record)
	}
	out.Flush()
	return out.Error()
}

// SessionCSV writes a session's runs, or only the headings if it is nil.
func SessionCSV(w io.Writer, s *summary.SessionSummary) error {
	if s == nil {
		return SummaryCSV(w, &summary.Summary{Query: summary.Query{By: []*summary.Dimension{summary.Run}}})
	}
	return SummaryCSV(w, s.Summary)
}

// csvFields returns a row's columns. Scripts may go by a column's place, so those
// that were added later come after the keys, which once were last.
func csvFields(r row, q summary.Query) object {
	var figures object
	for _, f := range figuresOf(q) {
		value := f.value(r)
		if _, isPlain := plainText(value); isPlain {
			figures = append(figures, field{f.name, value})
		}
	}

	var keys object
	for i := 0; len(q.By) > 1 && i < len(q.By); i++ {
		keys = append(keys, field{q.By[i].Name, r.Keys[i]})
	}
	for _, f := range sessionFields(r, q.By) {
		if !slices.ContainsFunc(keys, func(key field) bool { return key.name == f.name }) {
			keys = append(keys, f)
		}
	}

	before := csvBeforeKeys
	if q.Has(summary.Tool) {
		before = toolCSVBeforeKeys
	}
	return slices.Concat(object{{"key", r.Key()}}, figures[:before], keys, figures[before:])
}

// csvText keeps a name from being taken for a formula.
func csvText(value any) string {
	name, isName := value.(string)
	if !isName {
		text, _ := plainText(value)
		return text
	}
	name = format.Printable(name)
	if strings.IndexAny(strings.TrimSpace(name), "=+-@") == 0 {
		return "'" + name
	}
	return name
}
