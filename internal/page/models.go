package page

import (
	"cmp"
	"slices"
	"strconv"

	"pi-metrics/internal/format"
	"pi-metrics/internal/summary"
	"pi-metrics/internal/tally"
	"pi-metrics/internal/usage"
)

// colours is how many page.css has for models. The rest share the colour of others.
const colours = 6

var others = label{Name: "others", Colour: "others"}

// A model has one name and one colour throughout the page.
type model struct {
	*summary.Row
	label
}

// models are in order of use.
type models []*model

func modelsOf(byModel *summary.Summary) (list models) {
	providers := map[string]int{}
	for _, r := range byModel.Rows {
		if r.Model.Name != "" {
			l := label{Name: shown(usage.WithoutPath(r.Model.Name)), Detail: shown(usage.WithoutPath(r.Model.Provider)), Colour: others.Colour}
			list = append(list, &model{r, l})
			providers[l.Name]++
		}
	}
	// By cost alone, a model with no price would come last however much it was used.
	use := func(m *model) float64 {
		total := byModel.Total
		return max(m.Cost/cmp.Or(total.Cost, 1), float64(m.Output)/float64(max(total.Output, 1)))
	}
	slices.SortStableFunc(list, func(a, b *model) int { return cmp.Compare(use(b), use(a)) })

	names := roster[*model]{}
	for i, m := range list {
		if providers[m.Name] > 1 && m.Detail != "" {
			m.Name, m.Detail = usage.ModelKey(m.Detail, m.Name), ""
		}
		if m.Name = names.name(m, m.Name); i < colours && m.Answered() {
			m.Colour = "model" + strconv.Itoa(i+1)
		}
	}
	return list
}

func (list models) where(keep func(*model) bool) models {
	return slices.DeleteFunc(slices.Clone(list), func(m *model) bool { return !keep(m) })
}

// coloured returns those that have a colour of their own.
func (list models) coloured() models {
	return list.where(func(m *model) bool { return m.Colour != others.Colour })
}

// index returns -1 for a model that is not in the list.
func (list models) index(which tally.Model) int {
	return slices.IndexFunc(list, func(m *model) bool { return m.Model == which })
}

func (list models) labels() (labels []label) {
	for _, m := range list {
		labels = append(labels, m.label)
	}
	return labels
}

func (list models) names() string {
	var names []string
	for _, m := range list {
		names = append(names, m.Name)
	}
	return format.Names(names)
}
