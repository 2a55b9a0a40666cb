package page

import (
	"cmp"
	"fmt"
	"slices"

	"pi-metrics/internal/report"
	"pi-metrics/internal/stats"
	"pi-metrics/internal/summary"
)

func (d *data) whichModel() section {
	s := section{Question: "Which model?"}
	answered := d.models.where((*model).Answered)
	compared, fastest := compareSpeeds(answered)
	cheapest := cheapestOf(answered)
	switch {
	case len(d.models) == 0:
		return s
	case len(answered) == 0:
		s.Answer = "No model answered."
	case len(answered) == 1:
		s.Answer = onlyModelAnswer(answered[0])
	default:
		s.Answer = sentences(speedAnswer(answered, compared, fastest), costAnswer(answered, cheapest))
	}
	s.Figures = nonEmpty(speedAgainstCost(answered, slices.Concat(fastest, cheapest)), d.modelByModel())
	return s
}

func onlyModelAnswer(m *model) string {
	text := "Only " + m.Name + " answered."
	if m.Speed != nil {
		text += " It wrote " + report.RateWithInterval(m.Speed) + " tokens a second."
	}
	if m.hasComparableCost() {
		text += " In this usage it cost " + m.costPerMillion().Text + " per million output tokens, prompts included."
	}
	return text
}

// compareSpeeds returns the models that have enough responses to be compared, and
// those of them that may be the fastest. The highest figure comes first.
func compareSpeeds(answered models) (compared, fastest models) {
	speeds := map[*model]stats.Estimate{}
	for _, m := range answered {
		if m.Speed == nil {
			continue
		}
		speed, ok := metricOf(m.Speed).ForComparison(stats.Between(m.Speed.PerSecond, m.Speed.Low, m.Speed.High), m.days)
		if ok {
			speeds[m] = speed
			compared = append(compared, m)
		}
	}
	slices.SortStableFunc(compared, func(a, b *model) int { return cmp.Compare(speeds[b].Value, speeds[a].Value) })
	fastest = compared.where(func(m *model) bool { return !speeds[compared[0]].ClearlyAbove(speeds[m]) })
	return compared, fastest
}

func metricOf(speed *summary.Speed) *stats.Metric {
	if speed.Estimated {
		return stats.EstimatedSpeed
	}
	return stats.MeasuredSpeed
}

func speedAnswer(answered, compared, fastest models) string {
	if len(compared) < 2 {
		return fmt.Sprintf("There is too little to tell which is the fastest: that needs two models with a speed from at least %d responses.",
			stats.FewestResponses)
	}
	var leftOut string
	if len(compared) < len(answered) {
		leftOut = "There is too little to tell for " + answered.without(compared).names() + "."
	}
	if len(fastest) == 1 {
		winner := fmt.Sprintf("%s was the fastest, at %s tokens a second.", fastest[0].Name, report.RateWithInterval(fastest[0].Speed))
		return sentences(winner, leftOut)
	}
	var candidates []string
	for _, m := range fastest {
		candidates = append(candidates, fmt.Sprintf("%s (%s)", m.Name, report.Rate(m.Speed)))
	}
	return sentences("In tokens a second, it is too close to call between "+list(candidates)+", because speeds also vary from day to day.", leftOut)
}

// cheapestOf returns the model with the lowest cost per token, or several if they print the same.
func cheapestOf(answered models) models {
	priced := answered.where((*model).hasComparableCost)
	if len(priced) == 0 {
		return nil
	}
	cheapest := slices.MinFunc(priced, func(a, b *model) int {
		return cmp.Compare(a.costPerMillion().Value, b.costPerMillion().Value)
	})
	return priced.where(func(m *model) bool { return m.costPerMillion().Text == cheapest.costPerMillion().Text })
}

// costAnswer speaks only of this usage, because the cost per token depends on the prompts.
func costAnswer(answered, cheapest models) string {
	priced := answered.where((*model).hasComparableCost)
	switch len(priced) {
	case 0:
		return "Comparing costs needs two models with a price, and none has one."
	case 1:
		return "Comparing costs needs two models with a price, and only " + priced[0].Name + " has one."
	}
	text := fmt.Sprintf("In this usage, %s cost the least: %s per million output tokens, prompts included.",
		cheapest.names(), cheapest[0].costPerMillion().Text)
	if len(priced) < len(answered) {
		text += " This compares only the models with a price for their tokens."
	}
	return text
}

func (m *model) hasComparableCost() bool { return m.Cost > 0 && m.Output > 0 && !lacksPrices(m.Row) }

// costPerMillion is the model's whole cost per million output tokens.
func (m *model) costPerMillion() cell {
	if m.Output == 0 {
		return cell{}
	}
	return unitCostCell(m.Row, m.Cost/float64(m.Output)*1e6, withTwoDecimals)
}
