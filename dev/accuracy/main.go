// Accuracy prints the error of {tps} beside that of the usual formulas, on
// generated streams and on any recordings named on the command line.
package main

import (
	"flag"
	"fmt"
	"log"

	"pi-metrics/internal/testkit/synth"
)

func main() {
	log.SetFlags(0)
	runs := flag.Uint64("runs", 200, "generated runs of each shape")
	seed := flag.Uint64("seed", 1, "seed of the first run")
	flag.Parse()

	var generated []synth.Run
	for _, shape := range synth.Shapes {
		for i := range *runs {
			generated = append(generated, synth.Generate(shape, *seed+i))
		}
	}
	printTable("Generated streams", generated)

	for _, name := range flag.Args() {
		recorded, err := synth.ReadRecordings(name)
		if err != nil {
			log.Fatalf("%s: %v", name, err)
		}
		printTable(name, recorded)
	}
}

func printTable(title string, runs []synth.Run) {
	var (
		shapes []string
		scores = map[string]*synth.Score{}
		all    synth.Score
	)
	for _, r := range synth.Measure(runs...) {
		if scores[r.Shape] == nil {
			shapes = append(shapes, r.Shape)
			scores[r.Shape] = new(synth.Score)
		}
		scores[r.Shape].Add(r)
		all.Add(r)
	}

	if all.Runs == 0 {
		return
	}

	fmt.Printf("\n%s (mean error, %%)\n\n%-34s %5s", title, "Shape", "Runs")
	for _, f := range synth.Formulas {
		fmt.Printf("  %s", f.Name)
	}
	fmt.Println("   Ours  Worst  Within 10%  With ≈  Wrong, no ≈  Tokens measured")
	for _, shape := range shapes {
		printRow(shape, scores[shape])
	}
	printRow("all", &all)
}

func printRow(name string, s *synth.Score) {
	ours, others := s.Mean()
	fmt.Printf("%-34s %5d", name, s.Runs)
	for i, meanError := range others {
		fmt.Printf("  %*.1f", len(synth.Formulas[i].Name), 100*meanError)
	}
	percentMeasured := 100 * float64(s.Measured) / float64(s.Output)
	fmt.Printf(" %6.2f %6.1f %11d %7d %12d %15.0f%%\n", 100*ours, 100*s.Worst, s.Within, s.Marked, s.Broken, percentMeasured)
}
