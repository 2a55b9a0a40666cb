package report

import "pi-metrics/internal/summary"

// An OrderChoice is a value of --sort, and what it means.
type OrderChoice struct{ Name, Help string }

// OrderChoices feeds the help and the completions.
func OrderChoices() []OrderChoice {
	var choices []OrderChoice
	for _, f := range usageFigures {
		if f.order != nil {
			choices = append(choices, OrderChoice{f.order.name, f.order.help})
		}
	}
	return append(choices, OrderChoice{summary.ByKey.Name, "by name, or oldest first"})
}

// OrderNamed returns the order of that name for q's rows, or nil if there is none.
func OrderNamed(typed string, q summary.Query) *summary.Order {
	if summary.IsNameOf(typed, summary.ByKey.Name, []string{"name", "date"}) {
		return summary.ByKey
	}
	if f := figureSortedBy(typed, figuresOf(q)); f != nil {
		return &summary.Order{Name: f.order.name, Value: f.sortValue, IsSum: f.order.isSum}
	}
	// The rows of tools have no cost, say. The report then says so.
	if f := figureSortedBy(typed, usageFigures); f != nil {
		return &summary.Order{Name: f.order.name, Value: func(row) (float64, bool) { return 0, false }}
	}
	return nil
}

func figureSortedBy(typed string, figures []figure) *figure {
	for i, f := range figures {
		if f.order != nil && summary.IsNameOf(typed, f.order.name, f.order.aliases) {
			return &figures[i]
		}
	}
	return nil
}

func (f *figure) sortValue(r row) (value float64, known bool) {
	var raw any
	if f.order.value != nil {
		raw = f.order.value(r)
	} else {
		raw = f.value(r)
	}
	switch v := raw.(type) {
	case int64:
		return float64(v), true
	case float64:
		return v, true
	case *float64:
		if v != nil {
			return *v, true
		}
	}
	return 0, false
}
