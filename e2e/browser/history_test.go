package browser

import (
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"
	"path/filepath"
	"time"

	"pi-metrics/internal/history"
	"pi-metrics/internal/run"
	"pi-metrics/internal/sessions"
	"pi-metrics/internal/speed"
	"pi-metrics/internal/usage"
)

// A plan is a history of watched runs, which end at now.
type plan struct {
	runs, days    int
	models        []string // the first is the most used, and gets slower towards the end
	project, tool string
}

func numbered(n int) (models []string) {
	for i := range n {
		models = append(models, fmt.Sprintf("%s-%d-%s", []string{"aster", "birch", "cedar", "dahlia"}[i%4], 2+i/4, []string{"pro", "flash", "coder-preview"}[i%3]))
	}
	return models
}

func (p plan) record(agentDir string) error {
	random := rand.New(rand.NewPCG(1, 2))
	around := func(mean float64) float64 { return mean * (0.8 + 0.4*random.Float64()) }
	seconds := func(s float64) time.Duration { return time.Duration(s * float64(time.Second)) }

	var runs []sessions.WatchedRun
	for i := range p.runs {
		ago := random.Float64()
		began := now.Add(-time.Hour - seconds(ago*float64(p.days)*24*60*60))
		m := int(math.Pow(random.Float64(), 3) * float64(len(p.models)))
		perSecond, price := 45+float64(m*37%170), 20e-6/math.Pow(1.15, float64(m*7%31))
		if m == 0 && ago < 0.3 {
			perSecond *= 0.7
		}

		r := &run.Record{Stop: run.Completed, Streamed: true}
		for range 6 {
			output, ttft, tool := math.Round(around(600)), seconds(around(0.6+float64((m+3)%5)/3)), seconds(around(4))
			writing := seconds(output / around(perSecond))
			parts := usage.CostParts{Input: 900 * price / 5, CacheRead: 60_000 * price / 50, Output: output * price}
			charge := usage.Charge{
				ID: random.Uint64(), Source: usage.Response, Provider: "acme", Model: p.models[m], At: began.Add(r.Elapsed), Took: ttft + writing,
				Input: 900, CacheRead: 60_000, Output: int64(output), Cost: parts.Sum(), Parts: parts,
			}
			r.Turns = append(r.Turns, run.Turn{
				Charge: charge, Stop: run.Completed, Tools: 1, Duration: charge.Took, Streamed: true, TTFT: ttft,
				Rate:  speed.Rate{Tokens: output, Time: writing, Basis: speed.Measured},
				Calls: []run.ToolCall{{Name: cmp.Or(p.tool, "bash"), Took: tool}}, ToolTime: tool,
			})
			r.Spans = append(r.Spans, run.Span{Activity: run.Writing, Length: charge.Took}, run.Span{Activity: run.Tools, Length: tool})
			r.Elapsed += charge.Took + tool
		}
		r.Finished = began.Add(r.Elapsed)
		id := fmt.Sprintf("%08x", random.Uint32())
		header := sessions.Header{ID: id, Began: began, Dir: fmt.Sprintf("/home/me/work%d/%s", i%3, cmp.Or(p.project, "shop"))}
		runs = append(runs, sessions.WatchedRun{Session: header, File: filepath.Join(agentDir, id+".jsonl"), Record: r})
	}
	return history.Store{AgentDir: agentDir, Warn: func(string) {}}.Record(runs)
}
