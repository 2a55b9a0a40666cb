package page

import (
	"strconv"
	"strings"
	"time"

	"pi-metrics/internal/format"
	"pi-metrics/internal/report"
	"pi-metrics/internal/summary"
)

// A cell is one figure of a table. The zero value is an empty cell.
type cell struct {
	Text   string
	Detail string  // in smaller type, after the text
	Value  float64 // unrounded
	Bar    float64 // its length in percent, if it has one
}

func countCell(n int64) cell {
	return cell{Text: withSeparators(strconv.FormatInt(n, 10)), Value: float64(n)}
}

func shareCell(part, whole float64) cell {
	return cell{Text: format.Percent(part, whole), Value: part / whole}
}

func timeCell(d time.Duration) cell { return cell{Text: format.Length(d), Value: d.Seconds()} }

func failuresCell(failed, all int64) cell {
	if failed == 0 {
		return cell{}
	}
	c := countCell(failed)
	c.Detail = "(" + format.Percent(float64(failed), float64(all)) + ")"
	return c
}

func speedCell(speed *summary.Speed) cell {
	if speed == nil {
		return cell{}
	}
	rate, interval, _ := strings.Cut(report.RateWithInterval(speed), " ")
	return cell{Text: rate, Detail: interval, Value: speed.PerSecond}
}

func ttftCell(r *summary.Row) cell {
	median := r.TTFT.Quantile(0.5)
	if median == nil {
		return cell{}
	}
	return cell{Text: format.Seconds(median), Value: *median}
}

// costCell gives a row's cost, marked if some of its tokens had no price. All costs
// on the page have the decimals that suit its total.
func (d *data) costCell(r *summary.Row) cell {
	return cell{Text: withSeparators(report.Cost(r, d.total.Cost)), Value: r.Cost}
}

// costInWords gives a row's cost for a sentence, in which the mark is spelled out.
func (d *data) costInWords(r *summary.Row) string {
	return strings.Replace(d.costCell(r).Text, "≥", "at least ", 1)
}

// dollarsCell gives an amount that is not a row's whole cost.
func (d *data) dollarsCell(dollars float64) cell {
	return cell{Text: withSeparators(format.Money(dollars, d.total.Cost)), Value: dollars}
}

// report.Cost gives two decimals in a table whose total is $10 or more, and otherwise four.
// A cost per unit has no total, so one of these stands in for it.
const (
	withTwoDecimals  = 10
	withFourDecimals = 0
)

// unitCostCell gives a row's cost for some unit, such as a response, marked as its whole cost is.
func unitCostCell(r *summary.Row, dollars, standInTotal float64) cell {
	unit := summary.Row{Sums: r.Sums}
	unit.Cost = dollars
	return cell{Text: withSeparators(report.Cost(&unit, standInTotal)), Value: dollars}
}

// lacksPrices reports whether so many of a row's tokens had no price that its cost
// must not be compared with another.
func lacksPrices(r *summary.Row) bool {
	const negligibleShare = 0.01
	return float64(r.UnpricedTokens) > negligibleShare*float64(r.Prompt()+r.Output)
}
