// Overhead measures what pi-metrics costs the real Pi, beside an empty extension.
package main

import (
	"flag"
	"fmt"
	"log"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"pi-metrics/internal/testkit/pitest"
)

var parts = map[string]func() error{
	"delta":  measureDelta,
	"turn":   measureTurn,
	"print":  measurePrintMode,
	"start":  measureStart,
	"line":   measureSession,
	"memory": measureMemory,
}

var (
	chosenParts = flag.String("parts", "delta,turn,print,start,line,memory", "what to measure, with commas between")
	ourPackage  = flag.String("package", pitest.Root(), "the absolute `path` of the built package to measure")
	scale       = flag.Int("scale", 1, "multiplies the number of pairs")
)

func main() {
	log.SetFlags(0)
	flag.Parse()
	// Without its program, the adapter would cost next to nothing.
	if _, err := os.Stat(programPath()); err != nil {
		log.Fatalf(`%v. Run "make build".`, err)
	}
	fmt.Print("\nWhat Pi feels (medians)\n\n")
	printRow("", "Empty", "Ours", "")
	for name := range strings.SplitSeq(*chosenParts, ",") {
		measure := parts[name]
		if measure == nil {
			log.Fatalf("There is no part called %q. Choose from %v.", name, slices.Sorted(maps.Keys(parts)))
		}
		if err := measure(); err != nil {
			log.Fatalf("%s: %v", name, err)
		}
	}
}

func printRow(what, empty, ours, remark string) {
	fmt.Printf("%-44s %10s %10s  %s\n", what, empty, ours, remark)
}

func extensionPath(name string) string { return filepath.Join(pitest.Root(), "dev", "overhead", name) }

func programPath() string { return filepath.Join(*ourPackage, "bin", "pi-metrics") }
