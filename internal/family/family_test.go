package family_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"pi-metrics/internal/family"
	"pi-metrics/internal/usage"
)

// Times are in seconds. The parent's one run lasts from 0 to 100, and its tool runs from 10 to 20.

func at(second int) time.Time { return time.Unix(1_800_000_000+int64(second), 0) }

func used(output int) usage.Usage { return usage.Usage{Output: int64(output), Cost: float64(output)} }

// response takes two seconds.
func response(second, output int) usage.Charge {
	return usage.Charge{Source: usage.Response, Model: "m", At: at(second), Took: 2 * time.Second, Usage: used(output)}
}

func compaction(second, output int) usage.Charge {
	return usage.Charge{Source: usage.Summary, At: at(second), Usage: used(output)}
}

// sum is a tool's report at the end of a call of ten seconds.
func sum(second, output int) usage.Charge {
	return usage.Charge{Source: usage.Tool, At: at(second), Took: 10 * time.Second, Usage: used(output)}
}

func listing(second int, subagents ...usage.Subagent) usage.Charge {
	report := sum(second, 0)
	report.Subagents = subagents
	for _, s := range subagents {
		report.Add(s.Usage)
	}
	return report
}

func fromExtension(model string, report usage.Charge) usage.Charge {
	report.Source, report.Model, report.Took = usage.Extension, model, 0
	return report
}

func askedOf(model string, response usage.Charge) usage.Charge {
	response.Requested = model
	return response
}

func lasting(seconds int, response usage.Charge) usage.Charge {
	response.Took = time.Duration(seconds) * time.Second
	return response
}

func inFile(file string, output int) usage.Subagent {
	return usage.Subagent{File: file, Usage: used(output)}
}

func failureIn(file string) usage.Subagent {
	subagent := failure
	subagent.File = file
	return subagent
}

func session(file family.File, began int, charges ...usage.Charge) family.Candidate {
	return family.Candidate{Files: []family.File{file}, Began: at(began), Charges: charges}
}

func named(name string, c family.Candidate) family.Candidate {
	c.Name = name
	return c
}

var (
	stranger = family.File{Key: "stranger"}
	fork     = family.File{Key: "fork", Parent: "parent"}
	inFolder = family.File{Key: "below", Folder: "parent"}
	failure  = usage.Subagent{Turns: 1, Failure: usage.BadRequest}
)

type (
	reports    = []usage.Charge
	candidates = []family.Candidate
)

// match returns a sign for each candidate (- unrelated, R in a run, B between runs), and what is left of the reports.
func match(list reports, others candidates) string {
	result := family.Match(family.Parent{
		Files: []family.File{{Key: "exported"}, {Key: "parent"}}, Reports: list,
		ToolCalls: []family.Period{{From: at(10), To: at(20)}}, Runs: []family.Period{{From: at(0), To: at(100)}},
	}, others)
	var text string
	for _, link := range result.Links {
		text += string("-RB"[link])
	}
	for _, remainder := range result.Remainders {
		for _, c := range remainder {
			text += fmt.Sprint(" $", c.Cost)
			if c.Turns != 0 || c.Failure != "" {
				text += fmt.Sprint("/", c.Turns, c.Failure)
			}
		}
	}
	return strings.TrimSpace(text)
}

func TestWhoIsASubagent(t *testing.T) {
	for name, c := range map[string]struct {
		candidates candidates
		want       string
	}{
		"in the parent's folder":          {candidates{session(inFolder, 50)}, "R"},
		"began in a tool call":            {candidates{session(fork, 15)}, "R"},
		"began just after the call":       {candidates{session(fork, 21)}, "R"},
		"a fork before and after a call":  {candidates{session(fork, 9), session(fork, 22)}, "--"},
		"a stranger in a call":            {candidates{session(stranger, 15)}, "-"},
		"another parent's":                {candidates{session(family.File{Key: "a", Parent: "other"}, 15), session(family.File{Key: "b", Folder: "other"}, 16)}, "--"},
		"named by one extension":          {candidates{named("general-purpose#ce895a9d", session(fork, 50))}, "R"},
		"named by the other":              {candidates{named("subagent-scout-1faf", session(fork, 50))}, "R"},
		"a fork that the user named":      {candidates{named("subagent-ideas", session(fork, 50)), named("bug #12", session(fork, 51))}, "--"},
		"a user's name with a tag":        {candidates{named("fix #checkout", session(fork, 50)), named("#20270131", session(fork, 51))}, "--"},
		"a user's name that quotes one":   {candidates{named("why Plan#ce895a9d hung", session(fork, 50)), named("fix subagent-scout-1faf", session(fork, 51))}, "--"},
		"a stranger with such a name":     {candidates{named("subagent-scout-1faf", session(stranger, 50))}, "-"},
		"started while Pi was idle":       {candidates{session(inFolder, 110)}, "B"},
		"after an idle one":               {candidates{session(inFolder, 700, response(701, 1)), session(inFolder, 705)}, "BB"},
		"queued behind one of a run":      {candidates{session(inFolder, 15, response(700, 1)), session(inFolder, 16, response(17, 1)), session(inFolder, 705)}, "RRR"},
		"queued behind a silent one":      {candidates{session(inFolder, 90), session(inFolder, 200)}, "RR"},
		"long after one of a run is done": {candidates{session(inFolder, 15, response(16, 1)), session(inFolder, 705)}, "RB"},
	} {
		if got := match(nil, c.candidates); got != c.want {
			t.Errorf("%s: %q, want %q", name, got, c.want)
		}
	}
}

func TestWhatIsLeftOfReports(t *testing.T) {
	// More than are tried in every combination.
	var many candidates
	for i := range 14 {
		many = append(many, session(inFolder, 11, response(30+i, 1000<<i), response(50+i, 1+i)))
	}
	oneOfABatch := session(inFolder, 11, response(12, 1), response(16, 1))
	batch := slices.Repeat(candidates{oneOfABatch}, 14)
	silent := slices.Repeat(candidates{session(inFolder, 14)}, 14)
	interleaved := candidates{session(inFolder, 11, response(12, 3), response(40, 4)), session(inFolder, 12, response(20, 50)), session(inFolder, 13, response(30, 9))}
	oneOfMany := candidates{session(inFolder, 14, response(80, 100))}
	smallOne := candidates{session(inFolder, 14, response(80, 13))}
	goneOn := candidates{session(inFolder, 11, response(12, 7), response(16, 1))}
	compacted := session(inFolder, 11, response(12, 3), compaction(15, 5), response(16, 4))
	for name, c := range map[string]struct {
		reports    reports
		candidates candidates
		want       string
	}{
		"no session":                {reports{sum(20, 7)}, nil, "$7"},
		"a price with no tokens":    {reports{{Source: usage.Tool, Cost: 2}}, nil, "$2"},
		"no price and no tokens":    {reports{sum(20, 0)}, nil, ""},
		"a rounded price":           {reports{{Source: usage.Tool, Output: 7, Cost: 7.001, Subagents: []usage.Subagent{inFile("", 7)}}}, nil, "$7"},
		"a tool's own work as well": {reports{{Source: usage.Tool, Usage: used(10), Subagents: []usage.Subagent{inFile("", 7)}}}, nil, "$7 $3"},

		"named by its file":            {reports{listing(900, inFile("stranger.jsonl", 7))}, candidates{session(stranger, 50, response(51, 7))}, "R"},
		"its file was cut short":       {reports{listing(20, usage.Subagent{File: "below", Usage: used(7), Turns: 3, Failure: usage.Network})}, candidates{session(inFolder, 11, response(12, 4))}, "R $3/2network"},
		"its file has only a header":   {reports{listing(20, inFile("stranger", 7))}, candidates{session(stranger, 11)}, "R $7"},
		"a compaction is no turn":      {reports{listing(20, usage.Subagent{File: "below", Usage: used(15), Turns: 3, Failure: usage.Network})}, candidates{compacted}, "R $3/1network"},
		"its file has every turn":      {reports{listing(20, usage.Subagent{File: "below", Usage: used(7), Turns: 1, Failure: usage.Network})}, candidates{session(inFolder, 11, response(12, 4))}, "R $3"},
		"its later work is not in it":  {reports{listing(20, inFile("below", 7))}, candidates{session(inFolder, 11, response(12, 4), response(30, 3))}, "R $3"},
		"named, and then in a new sum": {reports{listing(20, inFile("stranger", 7)), sum(40, 7)}, candidates{session(stranger, 11, response(12, 7))}, "R $7"},
		"its compaction in a new sum":  {reports{listing(20, inFile("below", 12)), sum(40, 5)}, candidates{compacted}, "R $5"},
		"no file is no name":           {reports{listing(900, inFile("", 7))}, candidates{session(family.File{}, 50, response(51, 4))}, "- $7"},
		"the same file asked again":    {reports{listing(20, inFile("gone", 7)), listing(40, inFile("gone", 7))}, nil, "$7"},
		"two alike with no files":      {reports{listing(20, inFile("", 7)), listing(40, inFile("", 7))}, nil, "$7 $7"},
		"two alike in two reports":     {reports{listing(20, inFile("gone", 7)), listing(40, inFile("lost", 7))}, nil, "$7 $7"},
		"two alike in two files":       {reports{listing(20, inFile("gone", 7), inFile("lost", 7))}, nil, "$7 $7"},
		"a command's result twice":     {reports{fromExtension("", listing(20, inFile("", 7))), fromExtension("", listing(21, inFile("", 7)))}, nil, "$7"},
		"two alike in one command":     {reports{fromExtension("", listing(20, inFile("", 7), inFile("", 7)))}, nil, "$7 $7"},
		"resumed for more work":        {reports{listing(20, inFile("gone", 3)), listing(30, inFile("gone", 7)), listing(40, inFile("gone", 3))}, nil, "$3 $7"},
		"resumed in two parts":         {reports{listing(40, inFile("below", 7))}, candidates{session(inFolder, 11, response(12, 4)), session(inFolder, 30, response(31, 3))}, "RR"},
		"two results of a command":     {reports{fromExtension("", listing(20, inFile("", 7), inFile("", 9)))}, nil, "$7 $9"},

		"a failure asked about again":   {reports{listing(20, failureIn("gone")), listing(40, failureIn("gone"))}, nil, "$0/1request"},
		"failed with no session":        {reports{listing(20, failure, failure)}, nil, "$0/1request $0/1request"},
		"two failures of a command":     {reports{fromExtension("", listing(20, failure, failure))}, nil, "$0/1request $0/1request"},
		"two commands that failed":      {reports{fromExtension("", listing(20, failure)), fromExtension("", listing(40, failure))}, nil, "$0/1request $0/1request"},
		"failed after a compaction":     {reports{listing(20, failure)}, candidates{session(inFolder, 11, compaction(12, 5), response(13, 0))}, "R"},
		"failed before any response":    {reports{listing(20, failure)}, candidates{session(inFolder, 11)}, "R $0/1request"},
		"one of two failures has one":   {reports{listing(20, failure, failure)}, candidates{session(inFolder, 11, response(12, 0))}, "R $0/1request"},
		"a failure beside a success":    {reports{listing(20, failure)}, candidates{session(inFolder, 11, response(12, 5))}, "R $0/1request"},
		"a failure beside a stranger's": {reports{listing(20, failure)}, candidates{session(stranger, 11, response(12, 0))}, "- $0/1request"},
		"a failure of an earlier call":  {reports{listing(90, failure)}, candidates{session(inFolder, 11, response(12, 0))}, "R $0/1request"},

		"one of many that ran at once": {reports{listing(900, inFile("", 1001))}, many, strings.Repeat("R", 14)},
		"one that has gone on since":   {reports{sum(900, 7)}, candidates{session(inFolder, 11, response(12, 3), response(30, 4), response(60, 40)), session(inFolder, 12, response(20, 50))}, "RR"},
		"a stretch of time":            {reports{sum(900, 8)}, candidates{session(inFolder, 11, response(12, 20), response(30, 3), response(60, 40)), session(inFolder, 12, response(35, 5), response(70, 90))}, "RR"},
		"a stretch, then what it left": {reports{sum(900, 8), sum(990, 20)}, candidates{session(inFolder, 11, response(12, 20), response(30, 3)), session(inFolder, 12, response(35, 5), response(70, 90))}, "RR"},
		"a stretch in a slow response": {reports{sum(900, 8)}, candidates{session(inFolder, 11, response(30, 3), response(90, 40)), session(inFolder, 12, response(35, 5)), session(inFolder, 13, lasting(40, response(32, 100)))}, "RRR"},
		"the first of two stretches":   {reports{sum(900, 8), sum(990, 33)}, candidates{session(inFolder, 11, response(12, 20), response(30, 8), response(40, 30), response(50, 3), response(60, 5))}, "R"},
		"some whole subagents":         {reports{sum(900, 16)}, interleaved, "RRR"},
		"some, beside many silent":     {reports{sum(900, 16)}, slices.Concat(interleaved, silent), strings.Repeat("R", 17)},
		"twice what a subagent used":   {reports{sum(900, 14)}, candidates{session(inFolder, 11, response(12, 7))}, "R $14"},
		"a stranger in between":        {reports{sum(90, 8)}, candidates{session(inFolder, 11, response(30, 3), response(60, 40)), session(inFolder, 12, response(35, 5), response(70, 90)), session(stranger, 13, response(32, 100))}, "RR-"},
		"with its compaction":          {reports{sum(900, 12)}, candidates{compacted}, "R"},
		"without its compaction":       {reports{sum(900, 7)}, candidates{compacted}, "R"},
		"a fork, less its compaction":  {reports{sum(900, 7)}, candidates{session(fork, 50, response(51, 3), compaction(55, 5), response(56, 4))}, "R"},
		"a whole subagent twice":       {reports{sum(900, 7), sum(990, 7)}, candidates{session(inFolder, 11, response(12, 7))}, "R"},
		"a compacted subagent twice":   {reports{sum(900, 7), sum(990, 7)}, candidates{compacted}, "R"},
		"a whole fork twice":           {reports{sum(900, 7), sum(990, 7)}, candidates{session(fork, 11, response(12, 7))}, "R"},
		"work after the report":        {reports{sum(20, 7)}, candidates{session(inFolder, 5, response(30, 7))}, "R $7"},
		"a subagent's, of other kinds": {reports{{Source: usage.Tool, At: at(900), Input: 3, Output: 4, Cost: 7}}, candidates{session(inFolder, 11, response(12, 7))}, "R $7"},
		"a fork that is reported":      {reports{sum(900, 7)}, candidates{session(fork, 50, response(51, 7))}, "R"},

		// The searches stop at the latest 12 and 128 sessions, so that they stay quick.
		"some among the latest 12":  {reports{sum(900, 16)}, slices.Concat(interleaved, slices.Repeat(smallOne, 10)), strings.Repeat("R", 13)},
		"some before the latest 12": {reports{sum(900, 16)}, slices.Concat(interleaved, slices.Repeat(smallOne, 11)), strings.Repeat("R", 14) + " $16"},
		"larger ones do not count":  {reports{sum(900, 16)}, slices.Concat(interleaved, slices.Repeat(oneOfMany, 20)), strings.Repeat("R", 23)},
		"one among the latest 128":  {reports{sum(900, 7)}, slices.Concat(goneOn, slices.Repeat(oneOfMany, 127)), strings.Repeat("R", 128)},
		"one before the latest 128": {reports{sum(900, 7)}, slices.Concat(goneOn, slices.Repeat(oneOfMany, 128)), strings.Repeat("R", 129) + " $7"},

		"a stranger just before":        {reports{sum(170, 7)}, candidates{session(stranger, 50, response(51, 7))}, "R"},
		"a stranger long before":        {reports{sum(180, 7)}, candidates{session(stranger, 50, response(51, 7))}, "- $7"},
		"a stranger's old response":     {reports{sum(900, 7)}, candidates{session(stranger, 50, response(51, 7), response(890, 1))}, "- $7"},
		"a stranger in a long call":     {reports{{Source: usage.Tool, At: at(900), Took: 890 * time.Second, Usage: used(7)}}, candidates{session(stranger, 50, response(51, 7))}, "R"},
		"a stranger at other work":      {reports{sum(900, 7)}, candidates{session(stranger, 50, response(51, 8), response(890, 7))}, "- $7"},
		"a stranger that worked long":   {reports{sum(900, 7)}, candidates{session(stranger, 50, response(51, 3), compaction(60, 9), response(890, 4))}, "R"},
		"a stranger that has gone on":   {reports{sum(60, 7)}, candidates{session(stranger, 45, response(46, 7), response(55, 9))}, "R"},
		"a stranger's slow response":    {reports{sum(700, 7)}, candidates{session(stranger, 50, lasting(600, response(51, 7)))}, "R"},
		"a stranger counts only once":   {reports{sum(60, 7), sum(61, 7)}, candidates{session(stranger, 45, response(46, 7))}, "R $7"},
		"a stranger of that model":      {reports{fromExtension("m", sum(60, 7))}, candidates{session(stranger, 50, response(51, 7))}, "R"},
		"a stranger of another model":   {reports{fromExtension("n", sum(60, 7))}, candidates{session(stranger, 50, response(51, 7))}, "- $7"},
		"a stranger asked of that one":  {reports{fromExtension("n", sum(60, 7))}, candidates{session(stranger, 50, askedOf("n", response(51, 7)))}, "R"},
		"a stranger, and no model":      {reports{fromExtension("", sum(60, 7))}, candidates{session(stranger, 50, askedOf("m", response(51, 7)))}, "R"},
		"a tool's name for the model":   {reports{listing(60, usage.Subagent{Model: "p/alias", Usage: used(7)})}, candidates{session(stranger, 50, response(51, 7))}, "R"},
		"a command's, of another model": {reports{fromExtension("", listing(60, usage.Subagent{Model: "p/n", Usage: used(7)}))}, candidates{session(stranger, 50, response(51, 7))}, "- $7"},
		"as many tokens of other kinds": {reports{{Source: usage.Tool, At: at(60), Input: 3, Output: 4, Cost: 7}}, candidates{session(stranger, 50, response(51, 7))}, "- $7"},
		"the later of two strangers":    {reports{sum(60, 7)}, candidates{session(stranger, 30, response(31, 7)), session(stranger, 50, response(51, 7))}, "-R"},
		"a subagent before a stranger":  {reports{sum(60, 7)}, candidates{session(inFolder, 30, response(31, 7)), session(stranger, 50, response(51, 7))}, "R-"},
		"responses before compactions":  {reports{sum(60, 7)}, candidates{session(stranger, 30, response(31, 7)), session(stranger, 50, response(51, 3), compaction(55, 4))}, "R-"},
		"a stretch before a choice":     {reports{sum(60, 8)}, candidates{session(stranger, 19, response(20, 2)), session(stranger, 29, response(30, 3)), session(stranger, 34, response(35, 5)), session(stranger, 49, response(50, 6))}, "-RR-"},
		"an idle stranger hides none":   {reports{sum(900, 7)}, candidates{session(stranger, 45, response(890, 7)), session(stranger, 50, response(51, 7))}, "R-"},
		"a failed stranger in between":  {reports{sum(60, 7)}, candidates{session(stranger, 29, response(30, 3)), session(stranger, 31, response(32, 0)), session(stranger, 34, response(35, 4))}, "R-R"},
		"a stranger that ended last":    {reports{sum(900, 16)}, candidates{session(stranger, 50, response(51, 3), response(890, 4)), session(inFolder, 60, response(61, 9)), session(inFolder, 69, response(70, 50))}, "RRR"},

		"one of two left no session":  {reports{sum(20, 12)}, candidates{session(fork, 11, response(12, 7))}, "R $5"},
		"its compaction is in it":     {reports{sum(20, 13)}, candidates{compacted}, "R $1"},
		"its compaction is not in it": {reports{sum(20, 11)}, candidates{compacted}, "R $4"},
		"a batch beside an older one": {reports{sum(20, 28)}, append(candidates{session(inFolder, 5, response(14, 100))}, batch...), strings.Repeat("R", 15)},
		"it outlasts the call":        {reports{sum(20, 12)}, candidates{session(fork, 11, response(12, 7), response(30, 1))}, "R $12"},
		"it is larger than the sum":   {reports{sum(20, 5)}, candidates{session(fork, 11, response(12, 7))}, "R $5"},
		"it is larger in one count":   {reports{{Source: usage.Tool, At: at(20), Took: 10 * time.Second, Input: 9, Output: 3, Cost: 12}}, candidates{session(fork, 11, response(12, 7))}, "R $12"},
		"it is from an earlier call":  {reports{sum(90, 12)}, candidates{session(fork, 11, response(12, 7))}, "R $12"},
		"a stranger inside a call":    {reports{sum(20, 12)}, candidates{session(stranger, 11, response(12, 7))}, "- $12"},
		"it is taken out only once":   {reports{sum(20, 12), sum(20, 13)}, candidates{session(fork, 11, response(12, 7))}, "R $5 $13"},
	} {
		if got := match(c.reports, c.candidates); got != c.want {
			t.Errorf("%s: %q, want %q", name, got, c.want)
		}
	}
}

// The parts of a cost and the list of subagents describe the whole report, and are not true of less.
func TestOnlyAWholeReportKeepsItsDetails(t *testing.T) {
	withOwnWork := listing(20, inFile("", 7))
	withOwnWork.Add(used(5))
	for name, c := range map[string]struct {
		report     usage.Charge
		candidates candidates
		want       usage.CostParts
	}{
		"whole":           {sum(20, 12), nil, usage.CostParts{Output: 12}},
		"less a subagent": {withOwnWork, nil, usage.CostParts{}},
		"less a session":  {sum(20, 12), candidates{session(inFolder, 11, response(12, 7))}, usage.CostParts{}},
	} {
		c.report.Parts.Output = 12
		left := family.Match(family.Parent{Files: []family.File{{Key: "parent"}}, Reports: reports{c.report}}, c.candidates).Remainders[0]
		if rest := left[len(left)-1]; rest.Parts != c.want || rest.Subagents != nil {
			t.Errorf("%s: parts %+v and subagents %v, want %+v and none", name, rest.Parts, rest.Subagents, c.want)
		}
	}
}

func TestWhoPointsToAParent(t *testing.T) {
	for file, want := range map[family.File]bool{fork: true, inFolder: true, stranger: false} {
		if got := new(session(file, 0)).PointsTo([]family.File{{Key: "parent"}}); got != want {
			t.Errorf("%+v: %v, want %v", file, got, want)
		}
	}
}

func TestAReportedSubagentHasItsModelAndThinkingLevel(t *testing.T) {
	report := listing(20, usage.Subagent{Model: "router/vendor/big:free:high", Usage: used(7)})
	c := family.Match(family.Parent{Reports: reports{report}}, nil).Remainders[0][0]
	if got := fmt.Sprintln(c.Provider, c.Model, c.Thinking, family.IsDelegated(&c)); got != "router vendor/big:free high true\n" {
		t.Error(got)
	}
	if family.IsDelegated(&usage.Charge{Via: "web_search"}) || !family.IsDelegated(&usage.Charge{Via: "Agent"}) {
		t.Error("a tool's name does not tell its own work from a subagent's")
	}
}

func TestFiles(t *testing.T) {
	const byPi = "2027-01-31T09-30-00-123Z_abc"
	exists := func(path string) bool { return path == "/s/p/mine.jsonl" }
	for path, want := range map[string]family.File{
		"/s/p/" + byPi + ".jsonl":                 {Key: byPi},
		`C:\s\` + byPi + `\job\run-0\s.jsonl`:     {Key: "job/run-0/s", Folder: byPi},
		"/s/p/mine/child.jsonl":                   {Key: "p/mine/child", Folder: "s/p/mine"},
		"/s/2027-13-31T09-30-00-123Z_a/b/c.jsonl": {Key: "2027-13-31T09-30-00-123Z_a/b/c"},
		"/s/2027-01-31T09-30-00-123/b/c.jsonl":    {Key: "2027-01-31T09-30-00-123/b/c"},
		"/s/p/XYZ_notes.jsonl":                    {Key: "s/p/XYZ_notes"},
	} {
		want.Parent = byPi
		if got := family.FileOf(path, "/elsewhere/"+byPi+".jsonl", exists); got != want {
			t.Errorf("%s: %+v, want %+v", path, got, want)
		}
	}
	if id, began, ok := family.ParseName(byPi); id != "abc" || !ok || began.UTC().Format(time.RFC3339Nano) != "2027-01-31T09:30:00.123Z" {
		t.Error(id, began, ok)
	}
}
