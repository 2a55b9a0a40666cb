package main

import (
	"strings"
	"time"
)

// posixZone returns the zone of a TZ such as JST-9 or CET-1CEST,M3.5.0,M10.5.0/3,
// or nil for any other. Go takes those for UTC, though it reads the same rules
// at the end of a zone file; so this makes a file that holds nothing else.
func posixZone(tz string) *time.Location {
	if !strings.ContainsAny(tz, "0123456789") || strings.HasPrefix(tz, ":") || strings.HasPrefix(tz, "/") {
		return nil
	}
	if _, err := time.LoadLocation(tz); err == nil {
		return nil
	}
	// A header that counts one kind of local time and one byte of its name, and then those.
	block := "TZif2" + strings.Repeat("\x00", 15+16) + "\x00\x00\x00\x01\x00\x00\x00\x01" + strings.Repeat("\x00", 6+1)
	zone, _ := time.LoadLocationFromTZData(tz, []byte(block+block+"\n"+tz+"\n"))
	return zone
}
