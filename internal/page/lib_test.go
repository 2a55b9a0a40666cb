package page

import (
	"flag"
	"os"
	"path/filepath"
	"testing"
)

var update = flag.Bool("update", false, "copy the chart library from node_modules into lib")

// The copies in lib let "go build" work without npm.
func TestLibraryIsThePinnedOne(t *testing.T) {
	installed := func(path string) string {
		text, err := os.ReadFile(filepath.Join("..", "..", "node_modules", path))
		if err != nil {
			t.Fatal(err)
		}
		return string(text)
	}
	// The two bundles hold the others.
	var notices string
	for _, name := range []string{"@observablehq/plot", "binary-search-bounds", "interval-tree-1d", "isoformat", "d3", "delaunator"} {
		notices += "== " + name + " ==\n\n" + installed(name+"/LICENSE") + "\n"
	}
	for _, file := range []struct{ name, embedded, want string }{
		{"LICENSES", licences, notices},
		{"d3.min.js", d3, installed("d3/dist/d3.min.js")},
		{"plot.umd.min.js", plot, installed("@observablehq/plot/dist/plot.umd.min.js")},
	} {
		if *update {
			if err := os.WriteFile(filepath.Join("lib", file.name), []byte(file.want), 0o644); err != nil {
				t.Fatal(err)
			}
		} else if file.embedded != file.want {
			t.Errorf("lib/%s is not what package.json pins. Run: go test ./internal/page -update", file.name)
		}
	}
}
