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

// The layout does not use html/template, which would stop the linker from removing unused
// methods. That adds 3 MB to the binary, and over 1 MB to the process that runs beside Pi.

func (p *Page) document(policy, script string) g.Node {
	scope := strings.Join(p.Scope, " · ")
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
					paragraph("note", p.TotalsNote),
				),
				g.Map(p.Sections, section.node),
			),
			h.Footer(g.Text(p.Footer)),
			g.If(script != "", h.Script(g.Raw(script))),
		),
	))
}

// paragraph returns nothing for an empty text.
func paragraph(class, text string) g.Node {
	return g.If(text != "", h.P(h.Class(class), g.Text(text)))
}

// detail returns nothing for an empty text.
func detail(text string) g.Node { return g.If(text != "", h.Small(g.Text(" "+text))) }

// unrounded lets a program read a figure from the page.
func unrounded(c cell) g.Node { return h.Data("value", strconv.FormatFloat(c.Value, 'g', 12, 64)) }

func (t total) node() g.Node {
	var before g.Node
	if t.Before != nil {
		change := g.If(t.Change != "", h.B(g.Text(t.Change+" ")))
		before = h.Dd(h.Class("before"), unrounded(*t.Before), change, g.Text(t.Before.Text+" before"))
	}
	return h.Div(
		h.Dt(g.Text(t.Name)),
		h.Dd(h.Class("value"), unrounded(t.Figure), g.Text(t.Figure.Text)),
		h.Dd(g.Text(t.Detail)),
		before,
	)
}

func (s section) node() g.Node {
	return h.Section(
		h.H2(g.Text(s.Question)),
		paragraph("answer", s.Answer),
		g.If(len(s.Figures) > 0, h.Div(h.Class("figures"), g.Map(s.Figures, figure.node))),
	)
}

// A chart is written hidden and with its numbers open, which is right where scripts
// are turned off. The script shows the chart and closes the numbers.
func (f figure) node() g.Node {
	var drawing, numbers g.Node
	if f.Chart != nil {
		drawing = f.Chart.node(f.Title)
	}
	if len(f.Numbers.Rows) > 0 {
		numbers = h.Details(g.If(f.Chart != nil, g.Attr("open")),
			h.Summary(g.Text("All the numbers")),
			h.Div(h.Class("scrolls"), h.TabIndex("0"), h.Role("region"), h.Aria("label", f.Title), f.Numbers.node()),
		)
	}
	return h.Figure(g.If(f.Wide, h.Class("wide")),
		h.FigCaption(g.Text(f.Title)),
		drawing,
		f.Table.node(),
		paragraph("note", f.Note),
		numbers,
	)
}

func (c *chart) node(title string) g.Node {
	var legend g.Group
	for _, l := range c.Legend {
		legend = append(legend, h.Li(h.Class(l.Colour), g.Text(l.Name)))
	}
	if c.hasEstimates() {
		legend = append(legend, h.Li(h.Class("estimate"), g.Text("a hollow point is an estimate")))
	}
	return h.Div(h.Class("drawing"), g.Attr("hidden"),
		g.If(len(legend) > 0, h.Ul(h.Class("legend"), legend)),
		h.Div(h.Class("chart"), h.Role("img"), h.Aria("label", "A chart: "+title+". Its numbers follow.")),
		h.Script(h.Type("application/json"), g.NodeFunc(c.writeJSON)),
	)
}

// writeJSON relies on json.Marshal to escape every <, so that no name can end the script element.
func (c *chart) writeJSON(w io.Writer) error {
	text, err := json.Marshal(c)
	if err != nil {
		return err
	}
	_, err = io.WriteString(w, asciiScript(string(text)))
	return err
}

func (t table) node() g.Node {
	if len(t.Rows) == 0 {
		return nil
	}
	t = t.withoutEmptyColumns()
	heading := func(text string) g.Node { return h.Th(g.Attr("scope", "col"), g.Text(text)) }
	return h.Table(
		h.THead(h.Tr(g.Map(t.Headings, heading))),
		h.TBody(g.Map(t.Rows, row.node)),
	)
}

// Each row begins a line, so that the file can be searched with grep.
func (r row) node() g.Node {
	return g.Group{g.Text("\n"), h.Tr(g.If(r.Colour != "", h.Class(r.Colour)),
		h.Th(g.Attr("scope", "row"), h.Span(g.Text(r.Name)), detail(r.Detail)),
		g.Map(r.Cells, cell.node),
	)}
}

func (c cell) node() g.Node {
	text := g.Group{g.Text(c.Text), detail(c.Detail)}
	if c.Bar == 0 {
		return h.Td(g.If(c.Value != 0, unrounded(c)), text)
	}
	bar := h.I(h.Style(fmt.Sprintf("--length: %.1f%%", c.Bar)))
	return h.Td(h.Class("bar"), unrounded(c), h.Div(bar, h.Span(text)))
}
