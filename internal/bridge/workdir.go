package bridge

import (
	"os"
	"path/filepath"
)

// The program does not run in Pi's working directory, because Windows cannot
// remove a directory while a process is in it. The adapter sends absolute paths,
// and this file takes care of the relative paths that a user may give.

// inDirectory calls f with dir as the working directory. That applies to the
// whole process, so only the queue of reports may call it. If dir no longer
// exists, f still runs, since most reports need no relative path.
func inDirectory(dir string, f func()) {
	previous, err := os.Getwd()
	if err == nil {
		_ = os.Chdir(dir)
		defer func() { _ = os.Chdir(previous) }()
	}
	f()
}

// fileVariables are the environment variables that name a file for the export.
var fileVariables = []string{
	"OTEL_EXPORTER_OTLP_CERTIFICATE", "OTEL_EXPORTER_OTLP_METRICS_CERTIFICATE",
	"OTEL_EXPORTER_OTLP_CLIENT_CERTIFICATE", "OTEL_EXPORTER_OTLP_METRICS_CLIENT_CERTIFICATE",
	"OTEL_EXPORTER_OTLP_CLIENT_KEY", "OTEL_EXPORTER_OTLP_METRICS_CLIENT_KEY",
	"SSL_CERT_FILE", "SSL_CERT_DIR",
}

// resolveFileVariables makes each of the fileVariables absolute, if it names a file relative to dir.
func resolveFileVariables(dir string) {
	for _, name := range fileVariables {
		path := os.Getenv(name)
		if path == "" || filepath.IsAbs(path) {
			continue
		}
		resolved := filepath.Join(dir, path)
		_, err := os.Stat(resolved)
		if err == nil {
			_ = os.Setenv(name, resolved) // This fails only for a name or value that the environment cannot hold.
		}
	}
}
