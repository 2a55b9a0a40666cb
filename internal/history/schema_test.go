package history

import (
	"fmt"
	"os"
	"testing"

	"github.com/cespare/xxhash/v2"

	"pi-metrics/internal/sessions"
	"pi-metrics/internal/testkit/fill"
)

// An earlier release cannot read a new field, and known files must be read again to fill it.
func TestTheVersionsGoUpWithWhatIsStored(t *testing.T) {
	var full sessions.Entry
	fill.Every(&full)
	digest := xxhash.Sum64(sessions.EncodeEntries([]*sessions.Entry{&full}))
	got := fmt.Sprintf("format %d, reader %d, entry %x", format, sessions.ReaderVersion, digest)
	if got != "format 3, reader 2, entry ff2be49298e7e419" {
		t.Errorf("what is stored has changed. Raise format and sessions.ReaderVersion, and then put the new text here: %s", got)
	}
	if _, err := os.Stat(fmt.Sprintf("testdata/v%d.sql", format)); err != nil {
		t.Errorf("later releases need a dump of this format to test against: %v", err)
	}
}
