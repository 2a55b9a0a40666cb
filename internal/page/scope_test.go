package page

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"pi-metrics/internal/summary"
	"pi-metrics/internal/testkit/memory"
)

func TestScope(t *testing.T) {
	var h memory.History
	addSession(&h, "aaaaaaaa", "/work/shop", spent("large", "2026-11-01 09:00", 1))
	addSession(&h, "bbbbbbbb", "/work/shopping", spent("larger", "2026-11-02", 1))
	addSession(&h, "cccccccc", "/old/shop", spent("local|/home/me/qwen.gguf", "2026-11-03 23:00", 1))
	const all = "2026-11-01 to 2026-11-03"
	for want, request := range map[string]Request{
		all: {Query: summary.Query{By: grouping{summary.Tool}, Top: 1, Sort: summary.ByKey}},
		all + " · only the sessions in one directory":                  {OneDirectory: true},
		all + " · projects shop, shop (2) and shopping":                {Query: summary.Query{Projects: []string{"sho"}}},
		"2026-11-01 to 2026-11-02 · models acme/large and acme/larger": {Query: summary.Query{Models: []string{"lar"}}},
		"2026-11-01 to 2026-11-02 · provider acme":                     {Query: summary.Query{Providers: []string{"ac"}}},
		"2026-11-03 · model local/qwen.gguf · project shop":            {Query: summary.Query{Models: []string{"qwen"}}},
		"2026-11-02 · project shopping · 1 chosen session":             {Query: summary.Query{Sessions: []string{"bbb"}}},
		"all time · no matching project":                               {Query: summary.Query{Projects: []string{"/home/me/x"}}},
		"since 2026-11-02":                                             period("2026-11-02", ""),
		"until 2026-11-02 12:00 UTC":                                   period("", "2026-11-02 12:00"),
	} {
		expect(t, strings.Join(ask(t, &h, request).Scope, " · "), want)
	}
	expect(t, len(ask(t, &h, Request{Query: summary.Query{Projects: []string{"nowhere"}}}).Warnings), 1)
}

func TestFooter(t *testing.T) {
	request := Request{Now: now.In(time.FixedZone("CST", -6*60*60))}
	const made = "Made by pi-metrics on 2026-11-30 13:50 UTC-06:00."
	expect(t, ask(t, &memory.History{}, request).Footer, made)
	expect(t, strings.HasPrefix(ask(t, historyOf(spent("a", "2026-11-01", 1)), request).Footer, made+" All dates and hours are in that local time. Costs"), true)
}

func TestNoUsage(t *testing.T) {
	p := ask(t, &memory.History{}, Request{})
	expect(t, p.Answer == "No usage yet." && strings.HasPrefix(p.Advice, "Send Pi a prompt"), true)
	p = ask(t, historyOf(spent("a", "2026-11-01", 1)), period("2026-11-02", ""))
	expect(t, p.Answer == "No usage matches." && strings.HasPrefix(p.Advice, "To see all usage"), true)
	expect(t, len(p.Totals)+len(p.Sections), 0)
	expect(t, strings.Contains(p.html(), "<dl"), false)
}

func TestProjectNamesHoldNoLogin(t *testing.T) {
	t.Setenv("HOME", "/srv/alice")
	t.Setenv("USERPROFILE", "/srv/alice")
	for path, want := range map[string]string{
		"/home/alice": "(home)", "/Users/alice": "(home)", `C:\Users\alice`: "(home)", "/mnt/c/Users/alice": "(home)", "/var/home/alice/": "(home)",
		`\\wsl$\Ubuntu\home\alice`: "(home)", "/nfs/home2/alice": "(home)", "/volume1/homes/alice": "(home)", "/srv/alice": "(home)",
		"/home/alice/api": "api", `C:\Users\alice\api\`: "api", "/home/alice/users/api": "api", "/srv/api": "api", "/api": "api", "/": "(unknown)",
		"/x/a\u202eb": `a\u202eb`, strings.Repeat("w", 49): strings.Repeat("w", 47) + "…",
	} {
		var h memory.History
		addSession(&h, "a", path, spent("a", "2026-11-01", 1))
		expect(t, ask(t, &h, Request{}).Scope[1], "project "+want)
	}
}

func TestModelNamesHoldNoLoginOrAccount(t *testing.T) {
	for model, want := range map[string]string{
		"arn:aws:bedrock:us-east-1:123456789012:application-inference-profile/a1b2": "application-inference-profile/a1b2",
		"projects/123456789012/locations/us/endpoints/77":                           "endpoints/77",
		"accounts/alice/models/tuned":                                               "models/tuned",
		`C:\Users\alice\qwen.gguf`:                                                  "qwen.gguf",
		"/home/alice/":                                                              "(home)",
		"vendor/model":                                                              "vendor/model",
	} {
		p := ask(t, historyOf(spent(model, "2026-11-01", 1)), Request{Query: summary.Query{Providers: []string{"acme"}, Models: []string{model}}})
		expect(t, p.figure("Model by model").Table.Rows[0].Name, want)
		expect(t, p.Scope[2], "model acme/"+want)
		html := p.html()
		expect(t, strings.Contains(html, "alice") || strings.Contains(html, "123456789012") || strings.Contains(html, "Secret"), false)
	}
}

func TestModelsOfOneNameAreToldApart(t *testing.T) {
	p := pageOf(t, spent("one|a", "2026-11-01", 40), spent("two|a", "2026-11-01", 30), spent("one|/x/b.gguf", "2026-11-01", 20), spent("one|/y/b.gguf", "2026-11-01", 10))
	var labels []string
	for _, r := range p.figure("By model").Table.Rows {
		labels = append(labels, r.Name+r.Detail)
	}
	expect(t, strings.Join(labels, ", "), "one/a, two/a, one/b.gguf, one/b.gguf (2)")
}

func TestLongListsOfNamesAreCut(t *testing.T) {
	for n, want := range map[int]string{6: "m1, m2, m3, m4, m5 and m6", 7: "m1, m2, m3, m4, m5 and 2 more"} {
		p := ask(t, historyOf(numberedModels(n)), Request{Query: summary.Query{Models: []string{"/m"}}})
		expect(t, strings.ReplaceAll(p.Scope[1], "acme/", ""), fmt.Sprint("models ", want))
	}
}
