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
	return strings.EqualFold(otelVariable("SDK_DISABLED"), "true") || slices.Equal(exporters(), []string{"none"})
}

func otelVariable(name string) string { return strings.TrimSpace(os.Getenv("OTEL_" + name)) }

// otlpSetting prefers the variable for metrics to the one for all signals, as the standard asks.
func otlpSetting(name string) string {
	return cmp.Or(otelVariable("EXPORTER_OTLP_METRICS_"+name), otelVariable("EXPORTER_OTLP_"+name))
}

func exporters() []string {
	return strings.Fields(strings.ToLower(strings.ReplaceAll(otelVariable("METRICS_EXPORTER"), ",", " ")))
}

// checkSettings refuses the settings that the SDK would ignore, because it would
// then send in a way that the user did not ask for.
func checkSettings() error {
	names := exporters()
	if len(names) > 0 && !slices.Contains(names, "otlp") {
		return fmt.Errorf("OTEL_METRICS_EXPORTER is %q, and only otlp is supported", otelVariable("METRICS_EXPORTER"))
	}
	protocol := otlpSetting("PROTOCOL")
	if protocol != "" && !strings.EqualFold(protocol, "http/protobuf") {
		return fmt.Errorf("the protocol %q is not supported; set OTEL_EXPORTER_OTLP_METRICS_PROTOCOL to http/protobuf", protocol)
	}
	endpoint := otlpSetting("ENDPOINT")
	if endpoint != "" {
		u, err := url.Parse(endpoint)
		isWebAddress := err == nil && u.Host != "" && (u.Scheme == "http" || u.Scheme == "https")
		if !isWebAddress {
			return errors.New("the endpoint is not a URL such as http://localhost:4318")
		}
	}
	return nil
}

// proxyWithRedirectCheck follows a redirect only to a collector that has moved, because the SDK
// takes any 200 for success, even that of a login page. The check is made here because
// choosing the proxy is the SDK's only hook that keeps its settings for TLS and timeouts.
func proxyWithRedirectCheck(r *http.Request) (*url.URL, error) {
	redirect := r.Response
	if redirect != nil {
		isMovedCollector := r.Method == http.MethodPost && path.Base(r.URL.Path) == path.Base(redirect.Request.URL.Path)
		if !isMovedCollector {
			return nil, errors.New("the endpoint redirects there, perhaps for a login")
		}
	}
	return http.ProxyFromEnvironment(r)
}
