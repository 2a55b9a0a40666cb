package e2e

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"math"
	"net/http"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	collector "go.opentelemetry.io/proto/slim/otlp/collector/metrics/v1"
	"google.golang.org/protobuf/proto"

	"pi-metrics/internal/testkit/fakemodel"
	"pi-metrics/internal/testkit/pitest"
)

// A bill plays a parent and its subagents, and adds up what they cost.
type bill struct {
	parent []fakemodel.Reply
	slow   bool

	mu                sync.Mutex
	requests, parents int
	dollars           float64
}

// script gives each response its own counts, as a real model does. A subagent reads a file, and answers.
func (b *bill) script(r fakemodel.Request) fakemodel.Reply {
	b.mu.Lock()
	defer b.mu.Unlock()
	reply := fakemodel.Say(100*time.Millisecond, 20, 500)
	switch {
	case slices.ContainsFunc(r.Messages, func(m json.RawMessage) bool { return bytes.Contains(m, []byte("DELEGATE")) }):
		if b.parents < len(b.parent) {
			reply = b.parent[b.parents]
		} else {
			reply = reply.Write(" FINISHED")
		}
		b.parents++
	case !r.AfterTool:
		wait := 100 * time.Millisecond
		if b.slow {
			wait = 1500 * time.Millisecond
		}
		reply = fakemodel.After(wait, 500).Call("read", `{"path":"notes.txt"}`)
	}
	b.requests++
	reply = reply.WithInput(int64(1000 + 37*b.requests*b.requests))
	b.dollars += float64(3*reply.Usage.Input+15*reply.Usage.Output) / 1e6
	return reply
}

func (b *bill) total() (dollars float64, children int) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.dollars, (b.requests - b.parents) / 2
}

// exportedCost starts a collector, and returns a function that sums the cost over all processes.
func (w *world) exportedCost() func() float64 {
	var (
		mu    sync.Mutex
		costs = map[string]float64{}
	)
	w.collector(func(_ http.ResponseWriter, r *http.Request) {
		var request collector.ExportMetricsServiceRequest
		body, _ := io.ReadAll(r.Body)
		_ = proto.Unmarshal(body, &request)
		mu.Lock()
		defer mu.Unlock()
		for _, process := range request.GetResourceMetrics() {
			for _, scope := range process.GetScopeMetrics() {
				for _, metric := range scope.GetMetrics() {
					for _, point := range metric.GetSum().GetDataPoints() {
						if metric.GetName() == "pi_metrics.cost" {
							costs[fmt.Sprint(process.GetResource(), point.GetAttributes())] = point.GetAsDouble()
						}
					}
				}
			}
		}
	})
	return func() (sum float64) {
		mu.Lock()
		defer mu.Unlock()
		for _, cost := range costs {
			sum += cost
		}
		return sum
	}
}

func TestRealSubagentsCountOnce(t *testing.T) {
	t.Parallel()
	const (
		nico      = "pi-subagents"
		tintinweb = "@tintinweb/pi-subagents"
		example   = "@earendil-works/pi-coding-agent/examples/extensions/subagent/index.ts"

		scout    = `{"agent":"scout","task":"look","async":%v}`
		agent    = `{"subagent_type":"general-purpose","description":"look","prompt":"look","run_in_background":%v}`
		steps    = `{"script":"export const meta = {name: 'w', description: 'w'}\nawait agent('look 1')\nawait agent('look 2')\nawait agent('look 3')"}`
		workflow = "```js workflow\nreturn await runs.all([1,2,3].map(n => ({key: 'k'+n, agent: 'scout', task: 'look '+n})))\n```\n"
	)
	say := fakemodel.After(0, 2000)
	foreground, background := fmt.Sprintf(agent, false), fmt.Sprintf(agent, true)
	replies := func(list ...fakemodel.Reply) []fakemodel.Reply { return list }

	for _, c := range []struct {
		name, extension string
		parent          []fakemodel.Reply
		children        int
		unreported      bool
		slow            bool // the later subagents begin well after the call that asked for them
		unwatched       bool // pi-metrics is given to the parent alone
	}{
		{name: "alone", extension: nico, children: 1, parent: replies(say.Call("subagent", fmt.Sprintf(scout, false)))},
		{name: "in parallel", extension: nico, children: 3, parent: replies(say.Write(workflow).Call("subagent", `{"workflow":true,"async":false}`))},
		{name: "in the background", extension: nico, children: 2, parent: replies(
			say.Call("subagent", fmt.Sprintf(scout, true)), say.Call("subagent", fmt.Sprintf(scout, true)), say.Call("bg_wait", `{"all":true}`))},
		{name: "alone", extension: tintinweb, children: 1, parent: replies(say.Call("Agent", foreground))},
		{name: "in parallel", extension: tintinweb, children: 2, unreported: true, parent: replies(say.Call("Agent", foreground).Call("Agent", foreground))},
		{name: "in the background", extension: tintinweb, children: 3, parent: replies(
			say.Call("Agent", background).Call("Agent", background), say.Call("bash", `{"command":"sleep 2"}`), say.Call("Agent", foreground))},
		{name: "as a workflow", extension: tintinweb, children: 3, unreported: true, slow: true, parent: replies(
			say.Call("SubagentWorkflow", steps), say.Write("Started."))},
		{name: "alone", extension: example, children: 1, unwatched: true, parent: replies(say.Call("subagent", `{"agent":"scout","task":"look"}`))},
		{name: "in parallel", extension: example, children: 2, parent: replies(
			say.Call("subagent", `{"tasks":[{"agent":"scout","task":"look"},{"agent":"scout","task":"look again"}]}`))},
	} {
		t.Run(strings.Split(c.extension, "/")[0]+" "+c.name, func(t *testing.T) {
			b := &bill{parent: c.parent, slow: c.slow}
			w := newScriptedWorld(t, b.script)
			exported := w.exportedCost()
			w.Env = append(w.Env, "TMPDIR="+t.TempDir())
			w.configure(`{"otlp": true, "format": "[total {total_cost}]"}`)
			w.write(filepath.Join(w.Project, "notes.txt"), "notes")
			w.write(filepath.Join(w.AgentDir, "agents", "scout.md"), "---\nname: scout\ndescription: Looks\n---\nLook.\n")
			w.write(filepath.Join(w.AgentDir, "extensions", "subagent", "config.json"), `{"toolActivation": "eager"}`)
			if !c.unreported {
				w.must(w.WriteJSON("subagents.json", pitest.Object{"reportUsage": true}))
			}
			args := []string{"-e", filepath.Join(root, "node_modules", c.extension), "-e", root}
			if !c.unwatched {
				w.output(w.Pi("install", root))
				args = args[:2]
			}

			w.start(w.Pi(args...))
			w.enter("DELEGATE")
			line := w.await(`(?s)FINISHED.*?\[total \$(\S+)\]`, 1)[0]
			if dollars, _ := b.total(); !c.unreported && c.name != "in the background" && line[1] != fmt.Sprintf("%.6f", dollars) {
				t.Errorf("{total_cost} is %s of %v", line[1], dollars)
			}
			w.eventually("the parent was idle", func() bool { return !strings.Contains(w.term.Text(), "Working") })
			w.quit()
			w.awaitNoProgram()

			dollars, children := b.total()
			var report struct{ Rows []struct{ Cost float64 } }
			w.must(json.Unmarshal([]byte(w.output(w.Command(pitest.Program(), "--by", "session", "--json"))), &report))
			if children != c.children || len(report.Rows) != 1 || math.Abs(report.Rows[0].Cost-dollars) > 1e-9 || math.Abs(exported()-dollars) > 1e-9 {
				t.Errorf("%d children and their parent cost %v. The report has %v, and the export %v.\n%s", children, dollars, report.Rows, exported(), strings.TrimSpace(w.term.Text()))
			}
		})
	}
}
