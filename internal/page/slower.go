package page

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"pi-metrics/internal/stats"
)

// A modelTrend is the trend of one model's speed, or of its time to the first token.
type modelTrend struct {
	model *model
	stats.Trend
}

func (d *data) hasItSlowed() section {
	s := section{Question: "Has it become slower?"}
	answered := d.models.where((*model).Answered)
	if len(answered) == 0 {
		return s
	}
	recentFrom := d.startOfLastDays(stats.RecentDays)
	recent := answered.where(func(m *model) bool { return len(daysFrom(m.trendDays, recentFrom)) > 0 })
	trends := trendsOf(recent, recentFrom)
	if len(recent) == 0 {
		s.Answer = d.nothingRecentAnswer()
	} else {
		s.Answer = slowerAnswer(recent, trends)
	}
	s.Figures = nonEmpty(slices.Concat([]figure{trendTable(trends)}, d.speedCharts())...)
	return s
}

// trendsOf returns the trends that have an outcome, the worst first.
func trendsOf(recent models, recentFrom time.Time) []modelTrend {
	var trends []modelTrend
	for _, m := range recent {
		for _, trend := range []stats.Trend{stats.SpeedTrend(m.trendDays, recentFrom), stats.TTFT.Trend(m.trendDays, recentFrom)} {
			if trend.Outcome != stats.Unknown {
				trends = append(trends, modelTrend{model: m, Trend: trend})
			}
		}
	}
	slices.SortStableFunc(trends, func(a, b modelTrend) int {
		return cmp.Or(cmp.Compare(b.Outcome, a.Outcome), cmp.Compare(b.Slowdown().Value, a.Slowdown().Value))
	})
	return trends
}

func (d *data) nothingRecentAnswer() string {
	text := fmt.Sprintf("There is too little to tell, because no response was completed in the %d days up to %s.",
		stats.RecentDays, d.startOfLastDays(1).Format(time.DateOnly))
	var lastUsed time.Time
	for _, m := range d.models {
		if len(m.days) > 0 && m.days[len(m.days)-1].Date.After(lastUsed) {
			lastUsed = m.days[len(m.days)-1].Date
		}
	}
	if lastUsed.IsZero() {
		return text
	}
	return text + " To ask about the last days of use, add --until " + lastUsed.Format(time.DateOnly) + "."
}

// slowerAnswer begins with the worst outcome of any model.
func slowerAnswer(recent models, trends []modelTrend) string {
	withSpeedTrend := recent.where(func(m *model) bool {
		return slices.ContainsFunc(trends, func(t modelTrend) bool { return t.model == m && t.Metric != stats.TTFT })
	})
	var worst stats.Outcome
	if len(trends) > 0 {
		worst = trends[0].Outcome
	}
	switch {
	case worst == stats.Slower:
		return sentences("Yes.", describeWorst(trends))
	case worst == stats.MaybeSlower:
		return sentences("There is too little to tell yet.", describeWorst(trends), "That could be chance. A few more days of use would show it.")
	case len(withSpeedTrend) == 0:
		return fmt.Sprintf("There is too little to tell. More use of one model would help: it needs at least %d days of use, %d of them in the last %d days.",
			2*stats.FewestDays, stats.FewestDays, stats.RecentDays)
	}

	text := "No. The latest days show no clear slowdown for " + withSpeedTrend.names() + "."
	if worst == stats.Recovered {
		text += fmt.Sprintf(" %s was slower from %s, but is now nearer to its earlier level.", trends[0].model.Name, trends[0].Since.Format(time.DateOnly))
	}
	if len(withSpeedTrend) < len(recent) {
		text += " There is too little to tell for " + recent.without(withSpeedTrend).names() + "."
	}
	return text
}

// describeWorst describes the first trends, as far as they share the worst outcome.
func describeWorst(trends []modelTrend) string {
	const mostDescribed = 3
	var texts []string
	for _, t := range trends {
		if t.Outcome == trends[0].Outcome {
			texts = append(texts, t.describe())
		}
	}
	if len(texts) > mostDescribed {
		rest := fmt.Sprintf("The table shows %d more.", len(texts)-mostDescribed)
		texts = append(texts[:mostDescribed], rest)
	}
	return sentences(texts...)
}

func (t modelTrend) describe() string {
	since, before, after := t.Since.Format(time.DateOnly), t.cellOf(t.Before).Text, t.cellOf(t.After).Text
	if t.Metric == stats.TTFT {
		return fmt.Sprintf("Since %s, %s has taken %s to the first token, up from %s.", since, t.model.Name, after, before)
	}
	return fmt.Sprintf("Since %s, %s has written %s tokens a second, down from %s.", since, t.model.Name, after, before)
}
