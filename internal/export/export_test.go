package export_test

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	collector "go.opentelemetry.io/proto/slim/otlp/collector/metrics/v1"
	common "go.opentelemetry.io/proto/slim/otlp/common/v1"
	metrics "go.opentelemetry.io/proto/slim/otlp/metrics/v1"
	"google.golang.org/protobuf/proto"

	"pi-metrics/internal/export"
	"pi-metrics/internal/run"
	"pi-metrics/internal/speed"
	"pi-metrics/internal/usage"
)

// collect starts a collector that gives the statuses in turn, and then accepts.
func collect(t *testing.T, statuses ...int) <-chan *metrics.ResourceMetrics {
	t.Helper()
	received := make(chan *metrics.ResourceMetrics, 10)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if len(statuses) > 0 {
			w.WriteHeader(statuses[0])
			statuses = statuses[1:]
			return
		}
		var request collector.ExportMetricsServiceRequest
		body, _ := io.ReadAll(r.Body)
		if err := proto.Unmarshal(body, &request); err != nil || r.URL.Path != "/v1/metrics" {
			t.Errorf("%s: %v", r.URL, err)
		}
		received <- request.GetResourceMetrics()[0]
	}))
	t.Cleanup(server.Close)
	t.Setenv("OTEL_EXPORTER_OTLP_ENDPOINT", server.URL)
	return received
}

func newExporter(t *testing.T) *export.Exporter {
	t.Helper()
	e, err := export.New(t.Context(), "1.2.3")
	if err != nil {
		t.Fatal(err)
	}
	return e
}

func send(t *testing.T, e *export.Exporter) {
	t.Helper()
	if err := e.Send(t.Context()); err != nil {
		t.Fatal(err)
	}
}

func text(attrs []*common.KeyValue) string {
	var pairs []string
	for _, a := range attrs {
		value := a.GetValue().GetStringValue()
		if a.GetValue().GetBoolValue() {
			value = "true"
		}
		pairs = append(pairs, a.GetKey()+"="+value)
	}
	return strings.Join(pairs, " ")
}

func points(r *metrics.ResourceMetrics) (lines []string, buckets map[string][]float64) {
	buckets = map[string][]float64{}
	for _, m := range r.GetScopeMetrics()[0].GetMetrics() {
		for _, p := range m.GetHistogram().GetDataPoints() {
			lines = append(lines, fmt.Sprintf("%s %s: %v in %d, %s", m.GetName(), m.GetUnit(), p.GetSum(), p.GetCount(), text(p.GetAttributes())))
			buckets[m.GetName()] = p.GetExplicitBounds()
		}
		for _, p := range m.GetSum().GetDataPoints() {
			lines = append(lines, fmt.Sprintf("%s %s: %v, %s", m.GetName(), m.GetUnit(), p.GetAsDouble()+float64(p.GetAsInt()), text(p.GetAttributes())))
		}
	}
	slices.Sort(lines)
	return lines, buckets
}

func turn(stop run.Stop, basis speed.Basis, u usage.Usage) run.Turn {
	return run.Turn{
		Provider: "xai", Model: "m-0613", Requested: "m", Usage: u, Stop: stop,
		Duration: 2 * time.Second, Streamed: basis != speed.Absent, TTFT: time.Second / 2,
		Rate: speed.Rate{Tokens: 80, Time: time.Second, Basis: basis},
	}
}

func TestWhatIsSent(t *testing.T) {
	received, e := collect(t), newExporter(t)
	first := turn(run.Completed, speed.Measured, usage.Usage{Input: 8, CacheRead: 1000, CacheWrite: 200, Output: 100, Reasoning: 60, Cost: 0.5})
	first.Calls = []run.ToolCall{
		{Name: "bash", Took: time.Second}, {Name: "bash", Took: 2 * time.Second}, {Name: "bash", Took: 4 * time.Second, Failed: true},
		{Name: "cat my secrets", Failed: true}, {Name: "bash", Took: 8 * time.Second, Nested: true}, {Name: "ask_user", Took: time.Hour},
	}
	refused := turn(run.Failed, speed.Absent, usage.Usage{})
	refused.Model = refused.Requested
	e.AddRun(t.Context(), &run.Record{Elapsed: 9 * time.Second, Stop: run.Failed, Turns: []run.Turn{
		first,
		turn(run.Completed, speed.Estimated, usage.Usage{Input: 2, Output: 20, Cost: 0.25}),
		refused,
	}})
	e.AddCharge(t.Context(), usage.Charge{Source: usage.Summary, Input: 7, Output: 3, Cost: 2})
	send(t, e)

	const (
		chat    = "gen_ai.operation.name=chat "
		model   = "gen_ai.provider.name=x_ai gen_ai.request.model=m gen_ai.response.model=m-0613"
		agent   = "gen_ai.agent.name=pi "
		unknown = chat + "gen_ai.provider.name=unknown"
		summary = " pi_metrics.source=summary"
	)
	got, buckets := points(<-received)
	if diff := cmp.Diff([]string{
		"gen_ai.client.operation.duration s: 2 in 1, error.type=failed " + chat + model,
		"gen_ai.client.operation.duration s: 4 in 2, " + chat + model,
		"gen_ai.client.operation.time_to_first_chunk s: 1 in 2, " + chat + model,
		"gen_ai.client.token.usage {token}: 120 in 2, " + chat + model + " gen_ai.token.type=output",
		"gen_ai.client.token.usage {token}: 1210 in 2, " + chat + model + " gen_ai.token.type=input",
		"gen_ai.client.token.usage {token}: 3 in 1, " + unknown + " gen_ai.token.type=output" + summary,
		"gen_ai.client.token.usage {token}: 7 in 1, " + unknown + " gen_ai.token.type=input" + summary,
		"gen_ai.execute_tool.duration s: 0 in 1, error.type=failed " + agent + "gen_ai.tool.name=_OTHER",
		"gen_ai.execute_tool.duration s: 0 in 1, " + agent + "gen_ai.tool.name=ask_user",
		"gen_ai.execute_tool.duration s: 3 in 2, " + agent + "gen_ai.tool.name=bash",
		"gen_ai.execute_tool.duration s: 4 in 1, error.type=failed " + agent + "gen_ai.tool.name=bash",
		"gen_ai.execute_tool.duration s: 8 in 1, " + agent + "gen_ai.tool.name=bash pi_metrics.tool.nested=true",
		"gen_ai.invoke_agent.duration s: 9 in 1, error.type=failed " + agent + model,
		"pi_metrics.cache.tokens {token}: 0, " + unknown + " pi_metrics.cache.type=read" + summary,
		"pi_metrics.cache.tokens {token}: 0, " + unknown + " pi_metrics.cache.type=write" + summary,
		"pi_metrics.cache.tokens {token}: 1000, " + chat + model + " pi_metrics.cache.type=read",
		"pi_metrics.cache.tokens {token}: 200, " + chat + model + " pi_metrics.cache.type=write",
		"pi_metrics.cost {USD}: 0.75, " + chat + model,
		"pi_metrics.cost {USD}: 2, " + unknown + summary,
		"pi_metrics.reasoning.tokens {token}: 60, " + chat + model,
		"pi_metrics.tps {token}/s: 80 in 1, " + chat + model,
	}, got); diff != "" {
		t.Error(diff)
	}

	const seconds = "[0.01 0.02 0.04 0.08 0.16 0.32 0.64 1.28 2.56 5.12 10.24 20.48 40.96 81.92]"
	for name, want := range map[string]string{
		"gen_ai.client.operation.duration":            seconds,
		"gen_ai.client.operation.time_to_first_chunk": seconds,
		"gen_ai.execute_tool.duration":                seconds,
		"gen_ai.invoke_agent.duration":                "[0.1 0.2 0.4 0.8 1.6 3.2 6.4 12.8 25.6 51.2 102.4 204.8 409.6]",
		"gen_ai.client.token.usage":                   "[1 4 16 64 256 1024 4096 16384 65536 262144 1.048576e+06 4.194304e+06 1.6777216e+07 6.7108864e+07]",
	} {
		if got := fmt.Sprint(buckets[name]); got != want {
			t.Errorf("buckets of %s: %s", name, got)
		}
	}
}

func TestARunOfTwoModelsIsNeitherOnes(t *testing.T) {
	received, e := collect(t), newExporter(t)
	first, second := turn(run.Completed, speed.Absent, usage.Usage{}), turn(run.Completed, speed.Absent, usage.Usage{})
	second.Requested, second.Model = "other", "other"
	e.AddRun(t.Context(), &run.Record{Elapsed: time.Second, Stop: run.Completed, Turns: []run.Turn{first, second}})
	send(t, e)
	if got, _ := points(<-received); !slices.Contains(got, "gen_ai.invoke_agent.duration s: 1 in 1, gen_ai.agent.name=pi") {
		t.Errorf("%q", got)
	}
}

func TestEachProcessIsItsOwnInstance(t *testing.T) {
	received := collect(t)
	t.Setenv("OTEL_RESOURCE_ATTRIBUTES", "service.instance.id=ci,team=web")
	send(t, newExporter(t))
	send(t, newExporter(t))
	a, b := text((<-received).GetResource().GetAttributes()), text((<-received).GetResource().GetAttributes())
	id, rest, _ := strings.Cut(a, " ")
	if a == b || !strings.HasPrefix(id, "service.instance.id=ci-") || rest != "service.name=pi-metrics service.version=1.2.3 team=web" {
		t.Errorf("%s\n%s", a, b)
	}
}

func TestAModelNamedByItsFileLosesThePath(t *testing.T) {
	received := collect(t)
	for model, want := range map[string]string{
		"/home/me/q.gguf": "q.gguf", `C:\Users\me\q`: "q", "~/models/q": "q", "me/models/q.gguf": "q.gguf", "vendor/q-7b": "vendor/q-7b",
		"file:///home/alice/q": "q", "/home/alice/q/": "q", "alice/q//": "q", `D:\alice\q\`: "q", "C:/alice/q": "q",
		"s3://alice/q": "q", "alice/Q.GGUF": "Q.GGUF", "hf.co/vendor/q:Q4": "hf.co/vendor/q:Q4",
	} {
		e := newExporter(t)
		e.AddCharge(t.Context(), usage.Charge{Source: usage.Extension, Provider: "p", Model: model})
		send(t, e)
		if got, _ := points(<-received); !strings.Contains(got[0], fmt.Sprintf("request.model=%s gen_ai.response.model=%[1]s ", want)) {
			t.Errorf("%s: %s", model, got)
		}
	}
}

func TestALaterSendMakesUpForOneThatFailed(t *testing.T) {
	received, e := collect(t, http.StatusForbidden, http.StatusServiceUnavailable), newExporter(t)
	charge := usage.Charge{Source: usage.Summary, Cost: 1}
	e.AddCharge(t.Context(), charge)
	if err := e.Send(t.Context()); err == nil {
		t.Fatal("a refusal is no error")
	}
	e.AddCharge(t.Context(), charge)
	send(t, e)
	if got, _ := points(<-received); !strings.HasPrefix(got[0], "pi_metrics.cost {USD}: 2,") {
		t.Error(got)
	}
}

func TestTheStandardVariables(t *testing.T) {
	for setting, want := range map[string]string{
		"EXPORTER_OTLP_ENDPOINT=127.0.0.1:4318":         "refused",
		"EXPORTER_OTLP_METRICS_ENDPOINT=collector:4318": "refused",
		"EXPORTER_OTLP_PROTOCOL=GRPC":                   "refused",
		"EXPORTER_OTLP_METRICS_PROTOCOL=http/json":      "refused",
		"EXPORTER_OTLP_PROTOCOL=HTTP/protobuf":          "on",
		"METRICS_EXPORTER=console":                      "refused",
		"METRICS_EXPORTER=console, OTLP":                "on",
		"METRICS_EXPORTER=":                             "on",
		"METRICS_EXPORTER=None":                         "off",
		"SDK_DISABLED=TRUE\r":                           "off",
	} {
		t.Run(setting, func(t *testing.T) {
			name, value, _ := strings.Cut(setting, "=")
			t.Setenv("OTEL_"+name, value)
			got := "on"
			if export.Disabled() {
				got = "off"
			} else if _, err := export.New(t.Context(), "1"); err != nil {
				got = "refused"
			}
			if got != want {
				t.Errorf("export is %s, want %s", got, want)
			}
		})
	}
}

func TestARedirectIsFollowedOnlyToACollector(t *testing.T) {
	for _, c := range []struct {
		status int
		to     string
		sent   bool
	}{
		{http.StatusFound, "/login", false},
		{http.StatusTemporaryRedirect, "/login?next=/v1/metrics", false},
		{http.StatusMovedPermanently, "/moved/v1/metrics", false}, // which drops the body
		{http.StatusPermanentRedirect, "/moved/v1/metrics", true},
	} {
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if r.URL.Path == "/v1/metrics" {
				http.Redirect(w, r, c.to, c.status)
			}
		}))
		t.Setenv("OTEL_EXPORTER_OTLP_ENDPOINT", server.URL)
		if err := newExporter(t).Send(t.Context()); (err == nil) != c.sent {
			t.Errorf("%d to %s: %v", c.status, c.to, err)
		}
		server.Close()
	}
}
