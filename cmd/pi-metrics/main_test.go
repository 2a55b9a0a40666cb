package main

import (
	"flag"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"pi-metrics/internal/format"
)

var update = flag.Bool("update", false, "rewrite the expected text in testdata")

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"pi-metrics": main})
}

// Each script runs with its work directory for a home.
func TestScripts(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir:           "testdata",
		UpdateScripts: *update,
		Cmds:          map[string]func(*testscript.TestScript, bool, []string){"expand": expand},
		Setup: func(env *testscript.Env) error {
			env.Setenv("HOME", env.WorkDir)
			env.Setenv("TZ", "JST-9") // which Go by itself takes for UTC
			env.Setenv("GORACE", "atexit_sleep_ms=0")
			return nil
		},
	})
}

// expand makes Pi's sessions of files, with the variables in them filled in.
func expand(ts *testscript.TestScript, _ bool, names []string) {
	for _, name := range names {
		ts.Check(os.WriteFile(ts.MkAbs(".pi/agent/sessions/"+name), []byte(os.Expand(ts.ReadFile(name), ts.Getenv)), 0o600))
	}
}

func TestVersionIsTheSameEverywhere(t *testing.T) {
	for name, want := range map[string]string{"package.json": `"version": "` + version + `"`, "CHANGELOG.md": "## " + version} {
		if text, _ := os.ReadFile(filepath.Join("..", "..", name)); !strings.Contains(string(text), want) {
			t.Errorf("%s lacks %s", name, want)
		}
	}
}

func TestDocsListEveryPlaceholder(t *testing.T) {
	docs, _ := os.ReadFile("../../docs/configuration.md")
	for _, p := range format.Placeholders {
		if !strings.Contains(string(docs), "`"+p.Name+"`") {
			t.Errorf("the docs lack %s", p.Name)
		}
	}
}
