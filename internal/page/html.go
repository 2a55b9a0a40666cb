package page

import (
	"bufio"
	"cmp"
	"crypto/sha256"
	_ "embed"
	"encoding/base64"
	"io"
	"slices"
)

// They stay in the binary's file, unread, until a page is written.
var (
	//go:embed page.css
	style string
	//go:embed draw.js
	draw string

	//go:embed lib/LICENSES
	licences string
	//go:embed lib/d3.min.js
	d3 string
	//go:embed lib/plot.umd.min.js
	plot string
)

// Write writes p as one HTML file, which loads nothing.
func (p *Page) Write(w io.Writer) error {
	// Plot styles its charts inline. No style can fetch anything under this policy.
	policy := "default-src 'none'; base-uri 'none'; form-action 'none'; style-src 'unsafe-inline'"
	var script string
	if p.hasChart() {
		script = "/*\n" + licences + "*/\n" + d3 + plot + draw
		hash := sha256.Sum256([]byte(script))
		policy += "; script-src 'sha256-" + base64.StdEncoding.EncodeToString(hash[:]) + "'"
	}
	out := bufio.NewWriter(w)
	return cmp.Or(p.document(policy, script).Render(out), out.Flush())
}

func (p *Page) hasChart() bool {
	return slices.ContainsFunc(p.Parts, func(p part) bool {
		return slices.ContainsFunc(p.Figures, func(f figure) bool { return f.Chart != nil })
	})
}
