package page

import (
	"crypto/sha256"
	_ "embed"
	"encoding/base64"
	"io"
	"strings"
)

// Embedded files take no memory until a page is written.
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
		script = asciiScript("/*\n" + licences + "*/\n" + d3 + plot + draw)
		hash := sha256.Sum256([]byte(script))
		policy += "; script-src 'sha256-" + base64.StdEncoding.EncodeToString(hash[:]) + "'"
	}
	var html strings.Builder
	err := p.document(policy, script).Render(&html)
	if err != nil {
		return err
	}
	_, err = io.WriteString(w, asciiHTML(html.String()))
	return err
}

func (p *Page) hasChart() bool {
	for _, s := range p.Sections {
		for _, f := range s.Figures {
			if f.Chart != nil {
				return true
			}
		}
	}
	return false
}
