// Accuracy prints the error of {tps} beside that of the usual formulas, on
// generated streams and on any recordings named on the command line.
package main

import (
	"flag"
	"fmt"
	"log"
	"os"

	"pi-metrics/internal/testkit/synth"
)

func main() {
	log.SetFlags(0)
	runs := flag.Uint64("runs", 200, "generated runs of each shape")
	seed := flag.Uint64("seed", 1, "seed of the first run")
	flag.Parse()

	var findable, blind []synth.Run
	for _, shape := range synth.Shapes {
		list := &findable
		if shape.Blind {
			list = &blind
		}
		for i := range *runs {
			*list = append(*list, synth.Generate(shape, *seed+i))
		}
	}
	table("Generated streams that hold enough to find the rate", findable)
	table("Generated streams that do not", blind)

	for _, name := range flag.Args() {
		recorded, err := read(name)
		if err != nil {
			log.Fatalf("%s: %v", name, err)
		}
		table(name, recorded)
	}
}

func read(name string) ([]synth.Run, error) {
	f, err := os.Open(name)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	return synth.ReadRecordings(f)
}

func table(title string, runs []synth.Run) {
	var (
		shapes []string
		scores = map[string]*synth.Score{}
		all    synth.Score
	)
	for _, r := range runs {
		if scores[r.Shape] == nil {
			shapes = append(shapes, r.Shape)
			scores[r.Shape] = new(synth.Score)
		}
		scores[r.Shape].Add(r)
		all.Add(r)
	}

	fmt.Printf("\n%s (mean error, %%)\n\n%-22s %5s", title, "Shape", "Runs")
	for _, f := range synth.Formulas {
		fmt.Printf("  %s", f.Name)
	}
	fmt.Println("   Ours  Worst  Within 10%  With ≈  Wrong, no ≈")
	for _, shape := range shapes {
		row(shape, scores[shape])
	}
	row("all", &all)
}

func row(name string, s *synth.Score) {
	ours, others := s.Mean()
	fmt.Printf("%-22s %5d", name, s.Runs)
	for i, e := range others {
		fmt.Printf("  %*.1f", len(synth.Formulas[i].Name), 100*e)
	}
	fmt.Printf(" %6.2f %6.1f %11d %7d %12d\n", 100*ours, 100*s.Worst, s.Within, s.Marked, s.Broken)
}
