package e2e

import (
	"encoding/pem"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"
)

func (w *world) collector(handler http.HandlerFunc) (server *httptest.Server, connections *atomic.Int32) {
	server, connections = httptest.NewUnstartedServer(handler), new(atomic.Int32)
	server.Config.ConnState = func(_ net.Conn, state http.ConnState) {
		if state == http.StateNew {
			connections.Add(1)
		}
	}
	server.Start()
	w.Cleanup(server.Close)
	w.Env = append(w.Env, "OTEL_EXPORTER_OTLP_ENDPOINT="+server.URL)
	return server, connections
}

func TestExportOnlyWhenAsked(t *testing.T) {
	w := newWorld(t, plain)
	bodies := make(chan string, 10)
	_, connections := w.collector(func(_ http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		bodies <- string(body)
	})
	w.output(w.Pi("-e", root, "--no-session", "-p", "hello"))
	w.awaitNoProgram()
	if connections.Load() != 0 {
		t.Fatal("a connection was made without the otlp field")
	}

	w.configure(`{"otlp": true}`)
	w.output(w.Pi("-e", root, "--no-session", "-p", "hello"))
	w.awaitNoProgram()
	if len(bodies) != 1 {
		t.Fatalf("%d requests", len(bodies))
	}
	if body := <-bodies; !strings.Contains(body, "gen_ai.client.token.usage") || strings.Contains(body, w.Dir) || strings.Contains(body, "hello") {
		t.Errorf("sent %q", body)
	}
	if _, err := os.Stat(filepath.Join(w.AgentDir, "pi-metrics")); err == nil {
		t.Error("a run without a session was recorded")
	}
}

func TestCertificateWithARelativePath(t *testing.T) {
	w := newWorld(t, say("hi"))
	var received atomic.Bool
	server := httptest.NewTLSServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { received.Store(true) }))
	defer server.Close()
	certificate := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw})
	w.write(filepath.Join(w.Project, "collector.pem"), string(certificate))
	w.Env = append(w.Env, "OTEL_EXPORTER_OTLP_ENDPOINT="+server.URL, "OTEL_EXPORTER_OTLP_CERTIFICATE=collector.pem")
	w.configure(`{"otlp": true}`)
	w.output(w.Pi("-e", root, "-p", "hello"))
	w.eventually("the run was exported", received.Load)
}

// Pi's container may end with Pi.
func TestPiWaitsForAProgramThatMayExport(t *testing.T) {
	t.Parallel()
	for name, says := range map[string]string{
		"it is closing":  `{"type":"ready"}\n{"type":"closing"}\n`,
		"it is starting": "",
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, plain)
			w.output(w.Pi("-e", w.packageWith("#!/bin/sh\nprintf '"+says+`'; cat > "$HOME/sent"; sleep 2`), "-p", "hello"))
			left := time.Now()
			ended, err := strconv.ParseInt(strings.Join(w.sent(w.Dir+"/sent", "session_shutdown", "wall"), ""), 10, 64)
			w.must(err)
			// It never says bye, and a busy machine can only add to the wait.
			if waited := left.Sub(time.UnixMilli(ended)); waited < 240*time.Millisecond {
				t.Errorf("Pi left after %v", waited)
			}
		})
	}
}

func TestCollectorFaults(t *testing.T) {
	t.Parallel()
	for name, handler := range map[string]http.HandlerFunc{
		"down":     nil,
		"refusing": func(w http.ResponseWriter, _ *http.Request) { http.Error(w, "no\x1b[2J", http.StatusUnauthorized) },
		"login": func(w http.ResponseWriter, r *http.Request) {
			if r.URL.Path != "/login" {
				http.Redirect(w, r, "/login", http.StatusFound)
			}
		},
		"slow": func(_ http.ResponseWriter, r *http.Request) { _, _ = io.ReadAll(r.Body); <-r.Context().Done() },
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, plain)
			if server, _ := w.collector(handler); handler == nil {
				server.Close()
			}
			w.Env = append(w.Env, "OTEL_EXPORTER_OTLP_TIMEOUT=1000")
			w.configure(`{"otlp": true}`)
			w.open()
			w.nextRunIsRight(1)
			w.await(ourWarn+"Metrics could not be exported", 1)
			w.nextRunIsRight(2)
			w.shows(ourWarn, 1)
			w.quit()
		})
	}
}
