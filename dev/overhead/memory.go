package main

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"time"

	"pi-metrics/internal/testkit/pitest"
)

func measureMemory() error { return withHome(instantModel, sendManyRuns) }

// sendManyRuns takes the place of the adapter, so that it can send runs far more
// quickly than Pi could. History and export are on.
func sendManyRuns(home *pitest.Home) error {
	collector := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { _, _ = io.Copy(io.Discard, r.Body) }))
	defer collector.Close()
	serve := home.Command(programPath(), "serve")
	serve.Env = append(serve.Env, "OTEL_EXPORTER_OTLP_ENDPOINT="+collector.URL)
	if err := home.WriteJSON("pi-metrics.json", pitest.Object{"otlp": true}); err != nil {
		return err
	}
	in, err := serve.StdinPipe()
	if err != nil {
		return err
	}
	out, err := serve.StdoutPipe()
	if err != nil {
		return err
	}
	if err := serve.Start(); err != nil {
		return err
	}

	sessionStart := pitest.Object{"type": "session_start", "session": pitest.Object{"ui": true, "agentDir": home.AgentDir, "file": "s.jsonl"}}
	if err := json.NewEncoder(in).Encode(sessionStart); err != nil {
		return err
	}
	var timesAndSizes []string
	for i := range 200 {
		timesAndSizes = append(timesAndSizes, fmt.Sprintf("%d,4", i*10_000))
	}
	deltas := strings.Join(timesAndSizes, ",")
	start := time.Now()
	answers := bufio.NewScanner(out)
	for run := 1; run <= 10_000; run++ {
		began := run * 5000
		firstDelta := began + 1000
		ended := began + 3000
		fmt.Fprintf(in, `{"type":"agent_start","at":%d}
			{"type":"turn_start","at":%[1]d}
			{"type":"deltas","at":%d,"kind":"text_delta","deltas":[%s]}
			{"type":"message_end","at":%d,"entry":{"type":"message","message":{"role":"assistant","model":"m","timestamp":%d,"usage":{"output":200}}}}
			{"type":"agent_settled","at":%[4]d}`+"\n", began, firstDelta, deltas, ended, start.UnixMilli()+int64(began))
		for answers.Scan() {
			if strings.Contains(answers.Text(), "Worked for") {
				break
			}
		}
		// With no pause at all, the figure would be that of the runs that wait for the disk.
		time.Sleep(5 * time.Millisecond)
		if run == 1000 || run == 10_000 {
			printRow(fmt.Sprintf("Our process: memory after %d runs", run), "", pitest.Memory(serve.Process.Pid, "VmRSS"),
				"export on; at most "+pitest.Memory(serve.Process.Pid, "VmHWM"))
		}
	}
	if err := in.Close(); err != nil {
		return err
	}
	return serve.Wait()
}
