package main

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"

	"pi-metrics/internal/testkit/pitest"
)

func manyRuns() error { return withHome(atOnce, playAdapter) }

// playAdapter sends runs far more quickly than Pi could, with history and export on.
func playAdapter(home *pitest.Home) error {
	collector := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { _, _ = io.Copy(io.Discard, r.Body) }))
	defer collector.Close()
	serve := home.Command(program(), "serve")
	serve.Env = append(serve.Env, "OTEL_EXPORTER_OTLP_ENDPOINT="+collector.URL)
	in, inErr := serve.StdinPipe()
	out, outErr := serve.StdoutPipe()
	if err := errors.Join(inErr, outErr, home.WriteJSON("pi-metrics.json", pitest.Object{"otlp": true}), serve.Start()); err != nil {
		return err
	}

	hello := pitest.Object{"type": "session_start", "session": pitest.Object{"ui": true, "agentDir": home.AgentDir, "file": "s.jsonl"}}
	if err := json.NewEncoder(in).Encode(hello); err != nil {
		return err
	}
	var deltas strings.Builder
	for i := range 200 {
		fmt.Fprintf(&deltas, ",%d,4", i*10_000)
	}
	answers := bufio.NewScanner(out)
	for run := 1; run <= 10_000; run++ {
		fmt.Fprintf(in, `{"type":"agent_start","at":%d}
			{"type":"turn_start","at":%[1]d}
			{"type":"deltas","at":%d,"kind":"text_delta","deltas":[%s]}
			{"type":"message_end","at":%d,"entry":{"type":"message","message":{"role":"assistant","model":"m","timestamp":%[1]d,"usage":{"output":200}}}}
			{"type":"agent_settled","at":%[4]d}`+"\n", run*5000, run*5000+1000, deltas.String()[1:], run*5000+3000)
		for answers.Scan() && !strings.Contains(answers.Text(), "Worked for") {
			continue
		}
		if run == 1000 || run == 10_000 {
			row(fmt.Sprintf("Our process: memory after %d runs", run), "", pitest.Memory(serve.Process.Pid, "VmRSS"),
				"export on; at most "+pitest.Memory(serve.Process.Pid, "VmHWM"))
		}
	}
	return errors.Join(in.Close(), serve.Wait())
}
