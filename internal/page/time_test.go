package page

import (
	"strings"
	"testing"
	"time"

	"pi-metrics/internal/run"
	"pi-metrics/internal/tally"
)

func timed(t *testing.T, times run.Times, tools ...tally.Tool) checked {
	return pageOf(t, changed(use{model: "a"}, func(t *tally.Tally) { t.Times, t.Tools = times, tools }))
}

func TestWhereTheTimeWent(t *testing.T) {
	const minute = time.Minute
	p := timed(t, run.Times{Elapsed: 500 * minute, ModelTime: 5 * minute, ToolTime: 12 * minute, Retrying: 2 * minute, Dialogs: 480 * minute},
		tally.Tool{Name: "read", Calls: 1200, Took: 3 * minute},
		tally.Tool{Name: "bash", Calls: 4, Failed: 1, Took: 12 * minute},
		tally.Tool{Name: "untimed", Calls: 1})
	expect(t, p.answer("time"), "Tools took 60% of the working time. The tool that took longest was bash, with 12m00s in 4 calls. "+
		"Pi also waited 8h00m for the user to answer, which does not count as working time.")
	expectTable(t, p.figure("By activity").Table, "Spent on | Time | Share",
		"The model | 5m00s [25] | 25%", "Tools | 12m00s [60] | 60%", "Retries | 2m00s [10] | 10%", "Other work Pi and its extensions | 1m00s [5] | 5%")
	tools := p.figure("The slowest tools")
	expectTable(t, tools.Table, "Tool | Time | Per call | Failed", "bash 4 calls | 12m00s [100] | 3m00s | 1 (25%)", "read 1,200 calls | 3m00s [25] | 0.2s |")
	expect(t, strings.Contains(tools.Note, "≈"), false)
}

func TestTimeWithLittleToShow(t *testing.T) {
	expect(t, timed(t, run.Times{}).answer("time"), "")

	withRoundingError := timed(t, run.Times{Elapsed: time.Hour + time.Millisecond, ModelTime: time.Hour})
	expect(t, len(withRoundingError.figure("By activity").Table.Rows), 1)

	stoppedInRetry := timed(t, run.Times{Elapsed: time.Second, ModelTime: time.Second, Retrying: 3 * time.Second})
	expect(t, stoppedInRetry.answer("time"), "Retries took 75% of the working time.")
}

func TestEstimatedToolTimes(t *testing.T) {
	p := timed(t, run.Times{}, tally.Tool{Name: "grep", Calls: 2, Took: 4 * time.Second, Estimated: true}, tally.Tool{Name: "/home/me/x/grep", Calls: 1, Took: time.Second})
	tools := p.figure("The slowest tools")
	expectTable(t, tools.Table, "Tool | Time | Per call", "grep 2 calls | ≈4.0s [100] | ≈2.0s", "grep (2) 1 call | 1.0s [25] | 1.0s")
	expect(t, strings.Contains(tools.Note, "≈ marks an estimate"), true)
}
