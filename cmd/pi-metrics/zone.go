package main

import (
	"strings"
	"time"
)

// posixZone returns the zone of a TZ such as JST-9 or CET-1CEST,M3.5.0,M10.5.0/3,
// or nil for any other. Go takes such a TZ for UTC. But it understands the same
// rule at the end of a zone file, so this builds a zone file that holds only the rule.
func posixZone(tz string) *time.Location {
	isPath := strings.HasPrefix(tz, ":") || strings.HasPrefix(tz, "/")
	if isPath || !strings.ContainsAny(tz, "0123456789") {
		return nil
	}
	if _, err := time.LoadLocation(tz); err == nil {
		return nil
	}
	// This is the smallest block that RFC 8536 allows: one type of local time, with an empty name.
	zeros := func(n int) string { return strings.Repeat("\x00", n) }
	const one = "\x00\x00\x00\x01"
	header := "TZif2" + zeros(15+4*4) + one + one
	block := header + zeros(6+1)
	zone, _ := time.LoadLocationFromTZData(tz, []byte(block+block+"\n"+tz+"\n"))
	return zone
}
