package page

import (
	"fmt"

	"pi-metrics/internal/format"
	"pi-metrics/internal/summary"
)

// largePromptsAnswer is empty unless large prompts are much of the cost.
func (d *data) largePromptsAnswer() string {
	if !d.total.LargePromptsMatter() {
		return ""
	}
	large := d.total.LargePrompts
	return fmt.Sprintf("Prompts of %s tokens or more were %s of the responses and %s of the cost.", format.Tokens(summary.LargePrompt),
		format.Percent(float64(large.Responses), float64(d.total.Responses)), format.Percent(large.Cost, d.total.Cost))
}

// costByContext has nothing to show if all prompts were in one range of sizes.
func (d *data) costByContext() figure {
	if len(d.byContext) < 2 {
		return figure{}
	}
	t := table{Headings: []string{"Prompt tokens", "Cost", "Per response", "Share"}}
	for _, r := range d.byContext {
		l := label{Name: r.Key()}
		if r.Responses > 0 {
			l.Detail = plural(r.Responses, "response")
		}
		t.add(l, d.costCell(r), costPerResponseCell(r), shareCell(r.Cost, d.total.Cost))
	}
	t.addBars("Cost", d.total.Cost)
	note := "The context is all that is sent to the model with a request. It grows during a session, and compacting makes it smaller."
	return figure{Title: "By context size", Table: t, Note: note}
}

func costPerResponseCell(r *summary.Row) cell {
	each := r.CostPerResponse()
	if each == nil {
		return cell{}
	}
	return unitCostCell(r, *each, withFourDecimals)
}
