package page

import (
	"fmt"
	"time"

	"pi-metrics/internal/format"
	"pi-metrics/internal/report"
	"pi-metrics/internal/stats"
	"pi-metrics/internal/summary"
)

func (t modelTrend) cellOf(e stats.Estimate) cell {
	if t.Metric == stats.TTFT {
		return cell{Text: format.Seconds(&e.Value), Detail: report.Interval(e.Value, e.Low(), e.High()), Value: e.Value}
	}
	return speedCell(&summary.Speed{PerSecond: e.Value, Low: e.Low(), High: e.High(), Estimated: t.Metric == stats.EstimatedSpeed})
}

var outcomeWords = map[stats.Outcome]string{
	stats.Slower:      "yes",
	stats.MaybeSlower: "perhaps",
	stats.Recovered:   "no longer",
	stats.NotSlower:   "no",
}

func trendTable(trends []modelTrend) figure {
	t := table{Headings: []string{"Model", "Before", "Since then", "Slower?"}}
	for _, trend := range trends {
		metric := "TPS"
		if trend.Metric == stats.TTFT {
			metric = "TTFT"
		}
		l := trend.model.label
		l.Detail = metric + " since " + trend.Since.Format(time.DateOnly)
		t.add(l, trend.cellOf(trend.Before), trend.cellOf(trend.After), cell{Text: outcomeWords[trend.Outcome]})
	}
	note := fmt.Sprintf("This looks at the last %d weeks, even if the page’s period is shorter. Here ± also allows for a model’s variation from day to day.",
		stats.TrendDays/7)
	f := figure{Title: "Recent days against earlier ones", Wide: true, Table: t, Note: note}

	// A long table is cut, but only among the models that are not slower.
	for i := mostRows; i < len(trends); i++ {
		if trends[i].Outcome == stats.NotSlower {
			f.Table.Rows, f.Numbers = t.Rows[:i], t
			break
		}
	}
	return f
}
