package pitest

import (
	"bufio"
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

// WriteSessions writes session files of about 1.6 MB and 470 responses each,
// spread over the last year. Their proportions are those of recorded coding
// sessions: two fifths of the bytes are the assistant's, and much of it is code.
func WriteSessions(dir string, files int, seed uint64) (Corpus, error) {
	g := generator{Rand: rand.New(rand.NewPCG(seed, 0))}
	words := strings.Fields(`const result = await session . usage ( ) ; \n \n\t\t \"model\" if return => { } , the file tool 速度 string assistant`)
	var text strings.Builder
	for text.Len() < 1<<20 {
		text.WriteString(words[g.IntN(len(words))] + " ")
	}
	g.source = text.String()

	for i := range files {
		began := time.Now().Add(-time.Duration(g.Int64N(int64(365*24*time.Hour))) - 6*time.Hour).UTC()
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
}

// text returns the inside of a JSON string, of about the given mean length.
func (g *generator) text(mean float64) string {
	from := g.IntN(len(g.source) / 2)
	cut := g.source[from : from+min(int(mean*g.ExpFloat64())+30, len(g.source)/2)]
	return cut[strings.IndexByte(cut, ' '):strings.LastIndexByte(cut, ' ')]
}

func (g *generator) session(path, id, project string, at time.Time) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	out := bufio.NewWriterSize(file, 1<<20)
	const iso = "2006-01-02T15:04:05.000Z"
	fmt.Fprintf(out, `{"type":"session","version":3,"id":%q,"timestamp":%q,"cwd":%q}`+"\n", id, at.Format(iso), project)
	message := func(format string, args ...any) {
		at = at.Add(time.Duration(1+g.IntN(9000)) * time.Millisecond)
		n, _ := fmt.Fprintf(out, `{"type":"message","id":"%08x","parentId":"%08x","timestamp":%q,"message":{%s,"timestamp":%d}}`+"\n",
			g.Uint32(), g.Uint32(), at.Format(iso), fmt.Sprintf(format, args...), at.UnixMilli())
		g.Bytes += int64(n)
	}

	model := []string{"claude-opus-4-5", "claude-sonnet-4-5", "claude-haiku-4-5"}[g.IntN(3)]
	for turn := range 70 + g.IntN(800) {
		if turn%7 == 0 {
			message(`"role":"user","content":[{"type":"text","text":"%s"}]`, g.text(300))
		}
		output, read, written := 40+g.IntN(500), 10_000+turn*200, g.IntN(6000)
		call := fmt.Sprintf("toolu_%016x", g.Uint64())
		message(`"role":"assistant","content":[{"type":"text","text":"%s"},{"type":"toolCall","id":%q,"name":"edit","arguments":{"path":"src/main.ts","newText":"%s"}}],`+
			`"api":"anthropic-messages","provider":"anthropic","model":%q,"usage":{"input":3,"output":%d,"cacheRead":%d,"cacheWrite":%d,"totalTokens":%d,`+
			`"cost":{"input":0.000009,"output":%v,"cacheRead":%v,"cacheWrite":%v,"total":%v}},"stopReason":"toolUse"`,
			g.text(250), call, g.text(600), model, output, read, written, 3+output+read+written,
			float64(output)*15e-6, float64(read)*3e-7, float64(written)*375e-8, 9e-6+float64(output)*15e-6+float64(read)*3e-7+float64(written)*375e-8)
		message(`"role":"toolResult","toolCallId":%q,"toolName":"edit","content":[{"type":"text","text":"%s"}],"isError":false`, call, g.text(1700))
		g.Responses++
		g.Output += output
	}
	return errors.Join(out.Flush(), file.Close())
}
