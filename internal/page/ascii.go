package page

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"
)

// The page is pure ASCII, because Windows PowerShell 5.1 recodes whatever is
// redirected to a file. A changed script would no longer match its hash, and would not run.

// asciiHTML writes other characters as references. Scripts and styles must be ASCII already.
func asciiHTML(text string) string {
	return escapeNonASCII(text, func(r rune) string { return fmt.Sprintf("&#%d;", r) })
}

// asciiScript writes other characters as the escapes of JavaScript and JSON.
func asciiScript(text string) string {
	return escapeNonASCII(text, func(r rune) string {
		var escapes string
		for _, unit := range utf16.AppendRune(nil, r) {
			escapes += fmt.Sprintf(`\u%04x`, unit)
		}
		return escapes
	})
}

func escapeNonASCII(text string, escape func(rune) string) string {
	var out strings.Builder
	out.Grow(len(text))
	copied := 0
	for i, r := range text {
		if r > unicode.MaxASCII {
			_, size := utf8.DecodeRuneInString(text[i:])
			out.WriteString(text[copied:i])
			out.WriteString(escape(r))
			copied = i + size
		}
	}
	out.WriteString(text[copied:])
	return out.String()
}
