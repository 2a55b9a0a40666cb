package e2e

import (
	"fmt"
	"testing"

	"pi-metrics/internal/testkit/fakemodel"
)

func TestTodayInTwoPis(t *testing.T) {
	for _, history := range []bool{true, false} {
		t.Run(fmt.Sprint("history=", history), func(t *testing.T) {
			// Each run costs 30 cents, and lasts long enough for a reading on a busy machine.
			first := newWorld(t, fakemodel.Say(0, 200, 100).WithInput(99_000))
			first.configure(fmt.Sprintf(`{"format": "today {today}", "history": %v}`, history))
			second := &world{T: t, Home: first.Home}
			first.open()
			second.open()

			first.press("hello\r", `today \$0.30 `)
			second.press("hello\r", `today \$0.60 `)
			first.press("hello\r", `today \$0.90 `)
			second.press("hello\r", `today \$1.20 `)
		})
	}
}
