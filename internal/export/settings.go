package export

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"path"
	"slices"
	"strings"
)

// Disabled reports whether the standard variables turn export off.
func Disabled() bool {
	return strings.EqualFold(variable("SDK_DISABLED"), "true") || slices.Equal(exporters(), []string{"none"})
}

func variable(name string) string { return strings.TrimSpace(os.Getenv("OTEL_" + name)) }

func setting(name string) string {
	return cmp.Or(variable("EXPORTER_OTLP_METRICS_"+name), variable("EXPORTER_OTLP_"+name))
}

func exporters() []string {
	return strings.Fields(strings.ToLower(strings.ReplaceAll(variable("METRICS_EXPORTER"), ",", " ")))
}

// checkSettings refuses what the SDK would ignore, to send something else than was asked for.
func checkSettings() error {
	if names := exporters(); len(names) > 0 && !slices.Contains(names, "otlp") {
		return fmt.Errorf("OTEL_METRICS_EXPORTER is %q, and only otlp is supported", variable("METRICS_EXPORTER"))
	}
	if protocol := setting("PROTOCOL"); protocol != "" && !strings.EqualFold(protocol, "http/protobuf") {
		return fmt.Errorf("the protocol %q is not supported; set OTEL_EXPORTER_OTLP_METRICS_PROTOCOL to http/protobuf", protocol)
	}
	if endpoint := setting("ENDPOINT"); endpoint != "" {
		if u, err := url.Parse(endpoint); err != nil || u.Host == "" || u.Scheme != "http" && u.Scheme != "https" {
			return errors.New("the endpoint is not a URL such as http://localhost:4318")
		}
	}
	return nil
}

// guardedProxy follows a redirect only to a collector that has moved. The SDK
// takes any page's 200 for success, a login page's too. Choosing the proxy is its
// one hook into each request that leaves the settings for TLS and timeouts in force.
func guardedProxy(r *http.Request) (*url.URL, error) {
	if from := r.Response; from != nil && (r.Method != http.MethodPost || path.Base(r.URL.Path) != path.Base(from.Request.URL.Path)) {
		return nil, errors.New("the endpoint redirects there, perhaps for a login")
	}
	return http.ProxyFromEnvironment(r)
}
