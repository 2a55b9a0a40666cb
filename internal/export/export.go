// Package export sends runs to an OpenTelemetry collector over OTLP/HTTP.
// It sends numbers and the names of providers, models and tools, and nothing else.
package export

import (
	"context"
	"crypto/rand"
	"fmt"
	"time"

	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/exporters/otlp/otlpmetric/otlpmetrichttp"
	sdk "go.opentelemetry.io/otel/sdk/metric"
	"go.opentelemetry.io/otel/sdk/metric/metricdata"
	"go.opentelemetry.io/otel/sdk/resource"
)

// An Exporter gathers figures and sends them when told to. It has no timer, so
// an idle Pi sends nothing.
type Exporter struct {
	reader *sdk.ManualReader
	otlp   *otlpmetrichttp.Exporter
	instruments
}

// New returns an Exporter set up by the OTEL_* variables. It makes no connection.
func New(ctx context.Context, version string) (*Exporter, error) {
	if err := checkSettings(); err != nil {
		return nil, err
	}
	// With the SDK's own intervals, the first retry would come after a short-lived Pi is gone.
	retry := otlpmetrichttp.RetryConfig{
		Enabled:         true,
		InitialInterval: 100 * time.Millisecond,
		MaxInterval:     time.Second,
		MaxElapsedTime:  2 * time.Second,
	}
	options := []otlpmetrichttp.Option{otlpmetrichttp.WithRetry(retry), otlpmetrichttp.WithProxy(proxyWithRedirectCheck)}
	// The standard's default is plain HTTP to this machine; the Go SDK's is HTTPS.
	usesDefaultConnection := otlpSetting("ENDPOINT") == "" && otlpSetting("INSECURE") == "" && otlpSetting("CERTIFICATE") == ""
	if usesDefaultConnection {
		options = append(options, otlpmetrichttp.WithInsecure())
	}
	otlp, err := otlpmetrichttp.New(ctx, options...)
	if err != nil {
		return nil, err
	}
	e := &Exporter{otlp: otlp, reader: sdk.NewManualReader(
		sdk.WithTemporalitySelector(otlp.Temporality),
		sdk.WithAggregationSelector(otlp.Aggregation),
	)}
	provider := sdk.NewMeterProvider(sdk.WithReader(e.reader), sdk.WithResource(newResource(version)))
	e.instruments, err = newInstruments(provider.Meter("pi-metrics"))
	return e, err
}

// newResource gives each process an instance id of its own, even where the user
// has set one. Each counts from zero, so processes that shared a series would
// overwrite one another's totals.
func newResource(version string) *resource.Resource {
	fromEnvironment := resource.Environment().Set()
	instance := rand.Text()
	if prefix, ok := fromEnvironment.Value("service.instance.id"); ok {
		instance = prefix.AsString() + "-" + instance
	}
	attrs := []attribute.KeyValue{attribute.String("service.instance.id", instance)}
	if !fromEnvironment.HasValue("service.name") {
		attrs = append(attrs, attribute.String("service.name", "pi-metrics"), attribute.String("service.version", version))
	}
	return resource.NewSchemaless(attrs...)
}

// Send sends the totals so far, which make up for any call that failed. Under
// delta temporality it sends only what was added since the last call.
func (e *Exporter) Send(ctx context.Context) error {
	var data metricdata.ResourceMetrics
	if err := e.reader.Collect(ctx, &data); err != nil {
		return fmt.Errorf("collecting: %w", err)
	}
	return e.otlp.Export(ctx, &data)
}
