package pitest

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"
)

// A Corpus is the sum of what WriteSessions wrote.
type Corpus struct {
	Bytes     int64
	Responses int
	Output    int
}

// A Plan says which sessions to write.
type Plan struct {
	Files int
	Seed  uint64
	// They begin at random between these two times. The default is the last year.
	From, To time.Time
	Brief    bool // almost no text, for when only the numbers matter
}

// WriteSessions writes session files of about 1.6 MB and 470 responses each. Their
// proportions are those of recorded coding sessions: two fifths of the bytes are the
// assistant's, a run has a dozen responses, and one in a hundred fails.
func WriteSessions(dir string, plan Plan) (Corpus, error) {
	g := generator{Rand: rand.New(rand.NewPCG(plan.Seed, 0)), brief: plan.Brief}
	to := cmp.Or(plan.To, time.Now().Add(-12*time.Hour))
	from := cmp.Or(plan.From, to.AddDate(-1, 0, 0))
	words := strings.Fields(`const result = await session . usage ( ) ; \n \n\t\t \"model\" if return => { } , the file tool 速度 string assistant`)
	var text strings.Builder
	for text.Len() < 1<<20 {
		text.WriteString(words[g.IntN(len(words))] + " ")
	}
	g.source = text.String()

	for i := range plan.Files {
		began := from.Add(time.Duration(g.Int64N(int64(to.Sub(from))))).UTC()
		id := fmt.Sprintf("%08x-0000-7000-8000-%012x", g.Uint32(), i)
		project := "project-" + strconv.Itoa(i%12)
		path := filepath.Join(dir, "--home-me-"+project+"--", began.Format("2006-01-02T15-04-05-000Z_")+id+".jsonl")
		if err := g.session(path, id, "/home/me/"+project, began); err != nil {
			return g.Corpus, err
		}
	}
	return g.Corpus, nil
}

type generator struct {
	*rand.Rand
	Corpus
	source string
	brief  bool
}

// text returns the inside of a JSON string, of about the given mean length.
func (g *generator) text(mean float64) string {
	if g.brief {
		return "."
	}
	from := g.IntN(len(g.source) / 2)
	cut := g.source[from : from+min(int(mean*g.ExpFloat64())+30, len(g.source)/2)]
	return cut[strings.IndexByte(cut, ' '):strings.LastIndexByte(cut, ' ')]
}

var models = []struct {
	provider, name   string
	perSecond, price float64 // dollars for a million tokens of input
}{
	{"anthropic", "claude-opus-4-5", 55, 5}, {"anthropic", "claude-sonnet-4-5", 70, 3}, {"anthropic", "claude-haiku-4-5", 140, 1},
}

var tools = []struct {
	name string
	took time.Duration
}{{"edit", 30 * time.Millisecond}, {"read", 10 * time.Millisecond}, {"bash", 4 * time.Second}}

// A transcript is a session file that is being written.
type transcript struct {
	*generator
	out *bufio.Writer
	at  time.Time
	// parent is the JSON of the latest entry's id.
	parent string
}

const iso = "2006-01-02T15:04:05.000Z"

// message writes one that begins now, and is saved after the given time.
func (t *transcript) message(took time.Duration, format string, args ...any) {
	began := t.at
	t.at = t.at.Add(took + time.Millisecond)
	id := fmt.Sprintf(`"%08x"`, t.Uint32())
	n, _ := fmt.Fprintf(t.out, `{"type":"message","id":%s,"parentId":%s,"timestamp":%q,"message":{%s,"timestamp":%d}}`+"\n",
		id, t.parent, t.at.Format(iso), fmt.Sprintf(format, args...), began.UnixMilli())
	t.Bytes += int64(n)
	t.parent = id
}

func (g *generator) about(mean time.Duration) time.Duration {
	return time.Duration(float64(mean) * g.ExpFloat64())
}

func (g *generator) session(path, id, project string, at time.Time) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	t := transcript{g, bufio.NewWriterSize(file, 1<<20), at, "null"}
	fmt.Fprintf(t.out, `{"type":"session","version":3,"id":%q,"timestamp":%q,"cwd":%q}`+"\n", id, at.Format(iso), project)

	model := models[g.IntN(len(models))]
	level := []string{"low", "medium", "high"}[g.IntN(3)]
	prompt := 10_000
	idle := true
	for range 70 + g.IntN(800) {
		cached := prompt
		if idle {
			pause := g.about(3 * time.Minute)
			t.at = t.at.Add(pause)
			if pause > 5*time.Minute {
				cached = 0
			}
			t.message(0, `"role":"user","content":[{"type":"text","text":"%s"}]`, g.text(300))
		}
		const head = `"role":"assistant","content":[%s],"api":"anthropic-messages","provider":%q,"model":%q,`
		g.Responses++
		if g.IntN(100) == 0 {
			t.message(g.about(time.Second), head+`"usage":{"input":0,"output":0},"stopReason":"error","errorMessage":"529 Overloaded"`, "", model.provider, model.name)
			t.at = t.at.Add(2 * time.Second)
			idle = false
			continue
		}

		idle = g.IntN(12) == 0
		tool, call := tools[g.IntN(len(tools))], fmt.Sprintf("toolu_%016x", g.Uint64())
		content, stop := fmt.Sprintf(`{"type":"text","text":"%s"}`, g.text(250)), "stop"
		if !idle {
			content += fmt.Sprintf(`,{"type":"toolCall","id":%q,"name":%q,"arguments":{"path":"src/main.ts","newText":"%s"}}`, call, tool.name, g.text(600))
			stop = "toolUse"
		}
		output := 40 + int(250*g.ExpFloat64())
		prompt += g.IntN(700)
		written, unit := prompt-cached, model.price/1e6
		costs := [...]float64{3 * unit, float64(output) * 5 * unit, float64(cached) * unit / 10, float64(written) * 1.25 * unit}
		t.message(time.Second+g.about(time.Second/2)+time.Duration(float64(output)/model.perSecond*float64(time.Second)),
			head+`"usage":{"input":3,"output":%d,"cacheRead":%d,"cacheWrite":%d,"totalTokens":%d,`+
				`"cost":{"input":%v,"output":%v,"cacheRead":%v,"cacheWrite":%v,"total":%v}},"stopReason":%q,"thinkingLevel":%q`,
			content, model.provider, model.name, output, cached, written, 3+output+prompt,
			costs[0], costs[1], costs[2], costs[3], costs[0]+costs[1]+costs[2]+costs[3], stop, level)
		g.Output += output
		if !idle {
			t.message(g.about(tool.took), `"role":"toolResult","toolCallId":%q,"toolName":%q,"content":[{"type":"text","text":"%s"}],"isError":%v`,
				call, tool.name, g.text(1750), g.IntN(10) == 0)
		}
	}
	return errors.Join(t.out.Flush(), file.Close())
}
