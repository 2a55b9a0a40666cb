package page

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// sentences joins the texts that are not empty.
func sentences(texts ...string) string {
	return strings.Join(slices.DeleteFunc(texts, func(text string) bool { return text == "" }), " ")
}

// list joins names as "a, b and c". Of a long list, it gives the first ones and the number of the rest.
func list(names []string) string {
	const mostNames = 6
	if len(names) > mostNames {
		shown := mostNames - 1
		return fmt.Sprintf("%s and %d more", strings.Join(names[:shown], ", "), len(names)-shown)
	}
	if len(names) < 2 {
		return strings.Join(names, "")
	}
	last := len(names) - 1
	return strings.Join(names[:last], ", ") + " and " + names[last]
}

// plural formats a count with a noun whose plural ends in s.
func plural[N int | int64](n N, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return withSeparators(strconv.FormatInt(int64(n), 10)) + " " + noun + "s"
}

// withSeparators puts commas into the first number of a text, so that $12345.67 reads $12,345.67.
func withSeparators(text string) string {
	const digits = "0123456789"
	start := strings.IndexAny(text, digits)
	if start < 0 {
		return text
	}
	end := len(text) - len(strings.TrimLeft(text[start:], digits))
	for at := end - 3; at > start; at -= 3 {
		text = text[:at] + "," + text[at:]
	}
	return text
}

// capitalized takes one of our own words, which are ASCII and never empty.
func capitalized(word string) string { return strings.ToUpper(word[:1]) + word[1:] }
