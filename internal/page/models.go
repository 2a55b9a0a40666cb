package page

import (
	"cmp"
	"slices"
	"strconv"

	"pi-metrics/internal/stats"
	"pi-metrics/internal/summary"
	"pi-metrics/internal/usage"
)

// modelColours is how many colours page.css has for models. The rest share the colour of others.
const modelColours = 6

var others = label{Name: "others", Colour: "others"}

// A model has one name and one colour throughout the page.
type model struct {
	*summary.Row
	label
	days      []stats.Day // of the period
	trendDays []stats.Day // the period's last days, and the weeks before them
}

type models []*model

// modelsOf returns the models in order of use, each with its name and colour.
func modelsOf(byModel *summary.Summary) models {
	var all models
	modelsWithName := map[string]int{}
	for _, r := range byModel.Rows {
		if r.Model.Name == "" {
			continue // usage of tools and summaries that names no model
		}
		m := &model{Row: r, Name: modelName(r.Model.Name), Detail: modelName(r.Model.Provider), Colour: others.Colour}
		all = append(all, m)
		modelsWithName[m.Name]++
	}
	slices.SortStableFunc(all, func(a, b *model) int {
		return cmp.Compare(b.shareOfUse(byModel.Total), a.shareOfUse(byModel.Total))
	})

	names := uniqueNames{}
	for i, m := range all {
		if modelsWithName[m.Name] > 1 {
			m.Name, m.Detail = usage.ModelKey(m.Detail, m.Name), ""
		}
		m.Name = names.of(m.Key(), m.Name)
		if i < modelColours && m.Answered() {
			m.Colour = "model" + strconv.Itoa(i+1)
		}
	}
	return all
}

// shareOfUse is the larger of the model's shares of the cost and of the output. By
// cost alone, a model with no price would come last however much it was used.
func (m *model) shareOfUse(total *summary.Row) float64 {
	var ofCost, ofOutput float64
	if total.Cost > 0 {
		ofCost = m.Cost / total.Cost
	}
	if total.Output > 0 {
		ofOutput = float64(m.Output) / float64(total.Output)
	}
	return max(ofCost, ofOutput)
}

func (m *model) hasOwnColour() bool { return m.Colour != others.Colour }

func (all models) where(keep func(*model) bool) models {
	return slices.DeleteFunc(slices.Clone(all), func(m *model) bool { return !keep(m) })
}

func (all models) without(excluded models) models {
	return all.where(func(m *model) bool { return !slices.Contains(excluded, m) })
}

// names lists the models for a sentence.
func (all models) names() string {
	var names []string
	for _, m := range all {
		names = append(names, m.Name)
	}
	return list(names)
}
