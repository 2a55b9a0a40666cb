package page

import (
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"html"
	"regexp"
	"strings"
	"testing"
	"unicode"
)

func TestHTML(t *testing.T) {
	const name = "</script>速😀"
	h := historyOf(use{model: name, responses: 10, tps: 50, cost: 5}.daily(9, 0), use{model: "b", responses: 10, tps: 90, ttft: 1, cost: 1}.daily(2, 0))
	written := ask(t, h, period("2026-11-28", "2026-11-30")).html()

	t.Run("is ASCII, and reads back as it was", func(t *testing.T) {
		expect(t, strings.ContainsFunc(written, func(r rune) bool { return r > unicode.MaxASCII }), false)
		expect(t, strings.Contains(html.UnescapeString(written), "<span>"+name+"</span>"), true)
		var first chart
		err := json.Unmarshal([]byte(regexp.MustCompile(`"application/json">(.*?)</script>`).FindStringSubmatch(written)[1]), &first)
		if err != nil {
			t.Fatal(err)
		}
		expect(t, first.Marks[1].Label, name)
	})

	t.Run("allows exactly its own script", func(t *testing.T) {
		script := written[strings.LastIndex(written, "<script>/*")+len("<script>") : strings.LastIndex(written, "</script>")]
		hash := sha256.Sum256([]byte(script))
		expect(t, strings.Contains(html.UnescapeString(written), "script-src 'sha256-"+base64.StdEncoding.EncodeToString(hash[:])+"'"), true)
	})

	t.Run("holds each part", func(t *testing.T) {
		for _, part := range []string{
			`<p class="scope">2026-11-28 to 2026-11-29 · project shop</p><p class="answer">2 runs cost $12.00`,
			`<dl class="totals"><div><dt>Cost</dt><dd class="value" data-value="12">$12.00</dd><dd>in US dollars</dd><dd class="before" data-value="10"><b>▲ 20% </b>$10.00 before</dd>`,
			`<p class="note">The period before is`,
			`<div class="figures"><figure class="wide"><figcaption>Speed against cost</figcaption><div class="drawing" hidden><ul class="legend"><li class="estimate">`,
			`<li class="model2">b</li></ul>`,
			`<details open><summary>All the numbers`,
			`<tr class="model2"><th scope="row"><span>b</span><small> acme</small></th><td data-value="20">20</td>`,
			`<td class="bar" data-value="2"><div><i style="--length: 16.7%"></i><span>$2.00</span></div></td><td data-value="0.166666666667">17%</td>`,
			`≈50<small> ±10%</small>`,
			`<footer>Made by`,
		} {
			if !strings.Contains(html.UnescapeString(written), part) {
				t.Errorf("the page lacks %s", part)
			}
		}
		for _, part := range []string{">Failed</th>", "<small> </small>", `class="advice"`, "<td data-value=\"0\">"} {
			if strings.Contains(written, part) {
				t.Errorf("the page has %s", part)
			}
		}
	})
}

func TestPageWithoutChartsHasNoScript(t *testing.T) {
	written := pageOf(t, numberedModels(9)).html()
	expect(t, strings.Contains(written, "<script"), false)
	expect(t, strings.Contains(written, "<details><summary>"), true)
}
