package page

import (
	"encoding/json"
	"fmt"
	"io"
	"strconv"
	"strings"

	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"
)

// The layout is no html/template, which would stop the linker from pruning methods:
// that adds 3 MB to the binary, and over 1 MB to the process that runs beside Pi.

func (p *Page) document(policy, script string) g.Node {
	scope := strings.Join(p.Scope, " · ")
	footer := "Made by pi-metrics on " + p.Made + "."
	if len(p.Totals) > 0 {
		footer += " Costs are list prices in US dollars, also on a subscription."
	}
	return h.Doctype(h.HTML(h.Lang("en"),
		h.Head(
			h.Meta(h.Charset("utf-8")),
			h.Meta(g.Attr("http-equiv", "Content-Security-Policy"), h.Content(policy)),
			h.Meta(h.Name("viewport"), h.Content("width=device-width, initial-scale=1")),
			h.TitleEl(g.Text("Pi usage · "+scope)),
			h.StyleEl(g.Raw(style)),
		),
		h.Body(
			h.Main(
				h.Header(
					h.H1(g.Text("Pi usage")),
					paragraph("scope", scope),
					paragraph("answer", p.Answer),
					paragraph("advice", p.Advice),
					g.If(len(p.Totals) > 0, h.Dl(h.Class("totals"), g.Map(p.Totals, total.node))),
					g.If(p.Before != "", paragraph("note", "The period before is "+p.Before+".")),
				),
				g.Map(p.Parts, part.node),
			),
			h.Footer(g.Text(footer)),
			g.If(script != "", h.Script(g.Raw(script))),
		),
	))
}

func paragraph(class, text string) g.Node { return g.If(text != "", h.P(h.Class(class), g.Text(text))) }

func (c cell) value() g.Node { return h.Data("value", strconv.FormatFloat(c.Value, 'g', 12, 64)) }

func (t total) node() g.Node {
	var before g.Node
	if t.Before != nil {
		before = h.Dd(h.Class("before"), t.Before.value(), g.If(t.Change != "", h.B(g.Text(t.Change+" "))), g.Text(t.Before.Text+" before"))
	}
	return h.Div(h.Dt(g.Text(t.Name)), h.Dd(h.Class("value"), t.value(), g.Text(t.Text)), h.Dd(g.Text(t.Detail)), before)
}

func (p part) node() g.Node {
	return h.Section(h.H2(g.Text(p.Question)), paragraph("answer", p.Answer), h.Div(h.Class("figures"), g.Map(p.Figures, figure.node)))
}

func (f figure) node() g.Node {
	return h.Figure(g.If(f.Wide, h.Class("wide")),
		h.FigCaption(g.Text(f.Title)),
		g.Iff(f.Chart != nil, func() g.Node { return f.Chart.node(f.Title) }),
		f.Table.node(),
		paragraph("note", f.Note),
		g.If(len(f.Numbers.Rows) > 0, h.Details(
			h.Summary(g.Text("All the numbers")),
			h.Div(h.Class("scrolls"), h.TabIndex("0"), h.Role("region"), h.Aria("label", f.Title), f.Numbers.node()),
		)),
	)
}

func (c *chart) node(title string) g.Node {
	return g.Group{
		g.If(len(c.Legend) > 0 || c.hasEstimates(), h.Ul(h.Class("legend"),
			g.Map(c.Legend, func(l label) g.Node { return h.Li(h.Class(l.Colour), g.Text(l.Name)) }),
			g.If(c.hasEstimates(), h.Li(h.Class("estimate"), g.Text("hollow: an estimate"))),
		)),
		h.Div(h.Class("chart"), h.Role("img"), h.Aria("label", "A chart: "+title+". Its numbers follow.")),
		// The encoder spells out every <, so that no name can end the element.
		h.Script(h.Type("application/json"), g.NodeFunc(func(w io.Writer) error { return json.NewEncoder(w).Encode(c) })),
	}
}

func (t table) node() g.Node {
	if len(t.Rows) == 0 {
		return nil
	}
	t = t.trimmed()
	return h.Table(
		h.THead(h.Tr(g.Map(t.Headings, func(text string) g.Node { return h.Th(g.Attr("scope", "col"), g.Text(text)) }))),
		h.TBody(g.Map(t.Rows, row.node)),
	)
}

func (r row) node() g.Node {
	return g.Group{g.Text("\n"), h.Tr(g.If(r.Colour != "", h.Class(r.Colour)),
		h.Th(g.Attr("scope", "row"), h.Span(g.Text(r.Name)), g.If(r.Detail != "", h.Small(g.Text(" "+r.Detail)))),
		g.Map(r.Cells, func(c cell) g.Node {
			if c.Bar == 0 {
				return h.Td(g.If(c.Value != 0, c.value()), g.Text(c.Text))
			}
			bar := h.I(h.Style(fmt.Sprintf("--length: %.1f%%", c.Bar)))
			return h.Td(h.Class("bar"), c.value(), h.Title(r.Name+": "+c.Text), h.Div(bar, h.Span(g.Text(c.Text))))
		}),
	)}
}
