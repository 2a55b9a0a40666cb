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

// checkSettings refuses the settings that the SDK would ignore. It would then send in another way than was asked for.
func checkSettings() error {
	if names := exporters(); len(names) > 0 && !slices.Contains(names, "otlp") {
		return fmt.Errorf("OTEL_METRICS_EXPORTER is %q, and only otlp is supported", variable("METRICS_EXPORTER"))
	}
	if protocol := setting("PROTOCOL"); protocol != "" && !strings.EqualFold(protocol, "http/protobuf") {
		return fmt.Errorf("the protocol %q is not supported; set OTEL_EXPORTER_OTLP_METRICS_PROTOCOL to http/protobuf", protocol)
	}
	if endpoint := setting("ENDPOINT"); endpoint != "" {
		u, err := url.Parse(endpoint)
		isWebAddress := err == nil && u.Host != "" && (u.Scheme == "http" || u.Scheme == "https")
		if !isWebAddress {
			return errors.New("the endpoint is not a URL such as http://localhost:4318")
		}
	}
	return nil
}

// guardedProxy follows a redirect only to a collector that has moved, because the SDK
// takes any 200 for success, also that of a login page. The check is made here because
// choosing the proxy is the SDK's only hook that keeps its settings for TLS and timeouts.
func guardedProxy(r *http.Request) (*url.URL, error) {
	if redirect := r.Response; redirect != nil {
		isMovedCollector := r.Method == http.MethodPost && path.Base(r.URL.Path) == path.Base(redirect.Request.URL.Path)
		if !isMovedCollector {
			return nil, errors.New("the endpoint redirects there, perhaps for a login")
		}
	}
	return http.ProxyFromEnvironment(r)
}
