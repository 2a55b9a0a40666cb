package pitest

import (
	"bufio"
	"cmp"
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
	// The sessions begin at random between these two times. The default is the last year.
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
	g.sampleText = g.randomWords(1 << 20)

	for i := range plan.Files {
		began := from.Add(time.Duration(g.Int64N(int64(to.Sub(from))))).UTC()
		id := fmt.Sprintf("%08x-0000-7000-8000-%012x", g.Uint32(), i)
		project := "project-" + strconv.Itoa(i%12)
		path := filepath.Join(dir, "--home-me-"+project+"--", began.Format("2006-01-02T15-04-05-000Z_")+id+".jsonl")
		if err := g.writeSession(path, id, "/home/me/"+project, began); err != nil {
			return g.Corpus, err
		}
	}
	return g.Corpus, nil
}

// A generator draws everything from one source of random numbers, so a change in
// the order of the draws changes the files that a seed gives.
type generator struct {
	*rand.Rand
	Corpus
	sampleText string // the text of every message is cut from this
	brief      bool
}

// randomWords returns at least size bytes of words, escaped for use in a JSON string.
func (g *generator) randomWords(size int) string {
	words := strings.Fields(`const result = await session . usage ( ) ; \n \n\t\t \"model\" if return => { } , the file tool 速度 string assistant`)
	var text strings.Builder
	for text.Len() < size {
		text.WriteString(words[g.IntN(len(words))] + " ")
	}
	return text.String()
}

// text returns the inside of a JSON string, of about the given mean length.
func (g *generator) text(meanLength float64) string {
	if g.brief {
		return "."
	}
	half := len(g.sampleText) / 2
	from := g.IntN(half)
	length := min(int(meanLength*g.ExpFloat64())+30, half)
	text := g.sampleText[from : from+length]
	// Cutting at spaces keeps escapes and characters whole.
	return text[strings.IndexByte(text, ' '):strings.LastIndexByte(text, ' ')]
}

func (g *generator) duration(mean time.Duration) time.Duration {
	return time.Duration(float64(mean) * g.ExpFloat64())
}

func (g *generator) oneIn(n int) bool { return g.IntN(n) == 0 }

type model struct {
	provider, name  string
	tokensPerSecond float64
	inputPrice      float64 // dollars for a million tokens
}

var models = []model{
	{"anthropic", "claude-opus-4-5", 55, 5},
	{"anthropic", "claude-sonnet-4-5", 70, 3},
	{"anthropic", "claude-haiku-4-5", 140, 1},
}

var thinkingLevels = []string{"low", "medium", "high"}

var tools = []struct {
	name     string
	meanTime time.Duration
}{
	{"edit", 30 * time.Millisecond},
	{"read", 10 * time.Millisecond},
	{"bash", 4 * time.Second},
}

const timeLayout = "2006-01-02T15:04:05.000Z"

// A sessionWriter writes the entries of one session file.
type sessionWriter struct {
	*generator
	out           *bufio.Writer
	now           time.Time
	parentID      string // the id of the latest entry, as JSON
	model         model
	thinkingLevel string
	promptTokens  int
}

func (g *generator) writeSession(path, id, project string, began time.Time) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	w := sessionWriter{generator: g, out: bufio.NewWriterSize(file, 1<<20), now: began, parentID: "null", promptTokens: 10_000}
	w.model = models[g.IntN(len(models))]
	w.thinkingLevel = thinkingLevels[g.IntN(len(thinkingLevels))]
	fmt.Fprintf(w.out, `{"type":"session","version":3,"id":%q,"timestamp":%q,"cwd":%q}`+"\n", id, began.Format(timeLayout), project)
	w.writeResponses(70 + g.IntN(800))
	if err := w.out.Flush(); err != nil {
		_ = file.Close()
		return err
	}
	return file.Close()
}

// writeResponses writes count responses, and the prompts and tool results between them.
func (w *sessionWriter) writeResponses(count int) {
	const cacheLifetime = 5 * time.Minute
	needsPrompt := true
	for range count {
		cachedTokens := w.promptTokens
		if needsPrompt {
			pause := w.duration(3 * time.Minute)
			w.now = w.now.Add(pause)
			if pause > cacheLifetime {
				cachedTokens = 0
			}
			w.writeMessage(0, `"role":"user","content":[{"type":"text","text":"%s"}]`, w.text(300))
		}
		w.Responses++
		if w.oneIn(100) {
			w.writeFailure()
			needsPrompt = false
		} else {
			needsPrompt = w.writeTurn(cachedTokens)
		}
	}
}

// assistantFormat is how every response begins. It takes the content, the provider and the model.
const assistantFormat = `"role":"assistant","content":[%s],"api":"anthropic-messages","provider":%q,"model":%q,`

func (w *sessionWriter) writeFailure() {
	const retryDelay = 2 * time.Second
	w.writeMessage(w.duration(time.Second),
		assistantFormat+`"usage":{"input":0,"output":0},"stopReason":"error","errorMessage":"529 Overloaded"`,
		"", w.model.provider, w.model.name)
	w.now = w.now.Add(retryDelay)
}

// writeTurn writes a response that either ends its run, or calls a tool and is followed by the result.
func (w *sessionWriter) writeTurn(cachedTokens int) (endsRun bool) {
	endsRun = w.oneIn(12)
	tool := tools[w.IntN(len(tools))]
	callID := fmt.Sprintf("toolu_%016x", w.Uint64())
	content := fmt.Sprintf(`{"type":"text","text":"%s"}`, w.text(250))
	if endsRun {
		w.writeResponse(content, "stop", cachedTokens)
		return true
	}
	content += fmt.Sprintf(`,{"type":"toolCall","id":%q,"name":%q,"arguments":{"path":"src/main.ts","newText":"%s"}}`, callID, tool.name, w.text(600))
	w.writeResponse(content, "toolUse", cachedTokens)

	took := w.duration(tool.meanTime)
	result := w.text(1750)
	failed := w.oneIn(10)
	w.writeMessage(took, `"role":"toolResult","toolCallId":%q,"toolName":%q,"content":[{"type":"text","text":"%s"}],"isError":%v`,
		callID, tool.name, result, failed)
	return false
}

func (w *sessionWriter) writeResponse(content, stopReason string, cachedTokens int) {
	outputTokens := 40 + int(250*w.ExpFloat64())
	w.Output += outputTokens
	w.promptTokens += w.IntN(700)
	latency := time.Second + w.duration(time.Second/2)
	generationTime := time.Duration(float64(outputTokens) / w.model.tokensPerSecond * float64(time.Second))
	w.writeMessage(latency+generationTime, assistantFormat+`"usage":%s,"stopReason":%q,"thinkingLevel":%q`,
		content, w.model.provider, w.model.name, w.usageJSON(outputTokens, cachedTokens), stopReason, w.thinkingLevel)
}

// usageJSON prices output and the cache at Anthropic's multiples of the price of input.
func (w *sessionWriter) usageJSON(output, cacheRead int) string {
	const input = 3
	cacheWrite := w.promptTokens - cacheRead
	tokenPrice := w.model.inputPrice / 1e6
	inputCost := input * tokenPrice
	outputCost := float64(output) * 5 * tokenPrice
	readCost := float64(cacheRead) * tokenPrice / 10
	writeCost := float64(cacheWrite) * 1.25 * tokenPrice
	cost := fmt.Sprintf(`{"input":%v,"output":%v,"cacheRead":%v,"cacheWrite":%v,"total":%v}`,
		inputCost, outputCost, readCost, writeCost, inputCost+outputCost+readCost+writeCost)
	return fmt.Sprintf(`{"input":%d,"output":%d,"cacheRead":%d,"cacheWrite":%d,"totalTokens":%d,"cost":%s}`,
		input, output, cacheRead, cacheWrite, input+output+w.promptTokens, cost)
}

// writeMessage writes a message that begins now, and is saved after the given time.
func (w *sessionWriter) writeMessage(took time.Duration, format string, args ...any) {
	began := w.now
	w.now = w.now.Add(took + time.Millisecond)
	id := fmt.Sprintf(`"%08x"`, w.Uint32())
	// A failed write is reported by Flush.
	n, _ := fmt.Fprintf(w.out, `{"type":"message","id":%s,"parentId":%s,"timestamp":%q,"message":{%s,"timestamp":%d}}`+"\n",
		id, w.parentID, w.now.Format(timeLayout), fmt.Sprintf(format, args...), began.UnixMilli())
	w.Bytes += int64(n)
	w.parentID = id
}
