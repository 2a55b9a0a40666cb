// Conclusions counts how often the page's answers are right, on seeded histories
// that are drawn from the lengths and durations of recorded responses.
package main

import (
	"flag"
	"fmt"
	"log"
	"math/rand/v2"
	"slices"
	"strings"

	"pi-metrics/internal/page"
	"pi-metrics/internal/summary"
	"pi-metrics/internal/tally"
)

func main() {
	log.SetFlags(0)
	recordings := flag.String("recordings", "", "a `file` of recorded streams, in the format of docs/development.md")
	trials := flag.Int("trials", 100, "histories for each figure")
	dayVariation := flag.Float64("day-variation", 0, "how much each model's durations vary from day to day, such as 0.15")
	flag.Parse()

	pools, err := readPools(*recordings)
	if err != nil {
		log.Fatalf("-recordings: %v", err)
	}
	t := trial{count: *trials, random: rand.New(rand.NewPCG(1, 2))}
	base := plan{pools: pools, perDay: 20, dayVariation: *dayVariation}

	fmt.Printf("%-52s %10s %10s\n", fmt.Sprintf("Of %d histories", t.count), "Watched", "Unwatched")
	for _, days := range []int{30, 90, 180, 450} {
		p := base
		p.days, p.slowDays = days, 14
		t.printRow(fmt.Sprintf(`Durations double, %d days: "Yes"`, days), p, saysSlower)
	}
	for _, perDay := range []int{20, 6} {
		for _, days := range []int{7, 30, 90, 450} {
			p := base
			p.days, p.perDay = days, perDay
			t.printRow(fmt.Sprintf(`No change, %d days of %d responses: "Yes"`, days, perDay), p, saysSlower)
		}
	}
	for _, days := range []int{7, 30} {
		p := base
		p.days = days
		t.printRow(fmt.Sprintf(`No change, %d days of 20 responses: "No"`, days), p, saysNotSlower)
	}
	for _, days := range []int{1, 7, 90} {
		p := base
		p.days, p.sameModels = days, true
		t.printRow(fmt.Sprintf("Two equal models, %d days: a winner", days), p, namesWinner)
	}

	fmt.Printf("\n%-30s %10s %12s %14s %12s\n", "Days of 30 unwatched responses", "Pool's TPS", "With figure", "Holding that", "High ÷ low")
	for _, p := range pools {
		t.printIntervals(p)
	}
}

type trial struct {
	count  int
	random *rand.Rand
}

func answerTo(question string, p *page.Page) string {
	for _, section := range p.Sections {
		if section.Question == question {
			return section.Answer
		}
	}
	return ""
}

func saysSlower(p *page.Page) bool {
	return strings.HasPrefix(answerTo("Has it become slower?", p), "Yes")
}

func saysNotSlower(p *page.Page) bool {
	return strings.HasPrefix(answerTo("Has it become slower?", p), "No")
}

func namesWinner(p *page.Page) bool {
	return strings.Contains(answerTo("Which model?", p), "was the fastest")
}

func (t trial) printRow(title string, p plan, counts func(*page.Page) bool) {
	fmt.Printf("%-52s", title)
	for _, watched := range []bool{true, false} {
		p.watched = watched
		var counted int
		for range t.count {
			made, err := page.Of(p.history(t.random), page.Request{Now: now})
			if err != nil {
				log.Fatal(err)
			}
			if counts(made) {
				counted++
			}
		}
		fmt.Printf(" %10d", counted)
	}
	fmt.Println()
}

func (t trial) printIntervals(p pool) {
	const days = 1000
	whole := speedOf(unwatched(p.samples))
	if whole == nil {
		return
	}
	var held int
	var widths summary.Measurements
	for range days {
		speed := speedOf(unwatched(p.draw(t.random, 30)))
		if speed == nil {
			continue
		}
		widths = append(widths, speed.High/speed.Low)
		if speed.Low <= whole.PerSecond && whole.PerSecond <= speed.High {
			held++
		}
	}
	if len(widths) == 0 {
		return
	}
	slices.Sort(widths)
	fmt.Printf("%-30s %10.1f %11.1f%% %13.1f%% %12.2f\n", p.model, whole.PerSecond,
		100*float64(len(widths))/days, 100*float64(held)/float64(len(widths)), *widths.Quantile(0.5))
}

func speedOf(samples []tally.Sample) *summary.Speed {
	byModel, err := summary.Of(historyOf(tallyOf("model", now, samples)), summary.Query{By: []*summary.Dimension{summary.Model}})
	if err != nil {
		log.Fatal(err)
	}
	return byModel.Rows[0].Speed
}
