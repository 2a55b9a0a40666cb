package config

import (
	"bytes"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const maxSize = 1_000_000

// readObject reads a file that holds one JSON object. Its errors leave out the path.
func readObject(path string) (map[string]jsontext.Value, error) {
	text, err := readText(path)
	if err != nil {
		return nil, err
	}
	return parseObject(text)
}

func readText(path string) ([]byte, error) {
	// The file is looked at first, because opening a named pipe would wait for a writer.
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return nil, errors.Unwrap(err)
	case !info.Mode().IsRegular():
		return nil, errors.New("not a regular file")
	case info.Size() > maxSize:
		return nil, errors.New("larger than the limit of 1 MB")
	}
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, errors.Unwrap(err)
	}
	data, _, err = transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	return data, err
}

func parseObject(data []byte) (map[string]jsontext.Value, error) {
	if !utf8.Valid(data) {
		return nil, errors.New("not UTF-8 text")
	}
	var fields map[string]jsontext.Value
	// This also reads Pi's settings, so it allows what JavaScript does: a field given twice, and half a surrogate pair.
	err := json.Unmarshal(data, &fields, jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	syntax, isSyntaxError := errors.AsType[*jsontext.SyntacticError](err)
	switch {
	case isSyntaxError:
		before, rest := data[:syntax.ByteOffset], data[syntax.ByteOffset:]
		return nil, fmt.Errorf("bad JSON at %s: %s", positionAfter(before), cause(rest, syntax))
	case err != nil || fields == nil:
		return nil, errors.New("not a JSON object")
	}
	return fields, nil
}

// cause explains the usual mistakes in a file that was written by hand, because the
// parser only names the first wrong character. The rest of the file begins with that.
func cause(rest []byte, syntax *jsontext.SyntacticError) string {
	found, _ := utf8.DecodeRune(rest)
	switch {
	case errors.Is(syntax, io.ErrUnexpectedEOF):
		return "unexpected end of the file"
	case found == '/' || found == '#':
		return "JSON has no comments"
	case strings.ContainsRune("'‘’“”", found):
		return fmt.Sprintf(`%c is not JSON's quotation mark, "`, found)
	case found == ',' && bytes.HasPrefix(bytes.TrimSpace(rest[1:]), []byte("}")):
		return "the last field has a comma after it"
	}
	return syntax.Err.Error()
}

// positionAfter returns where the character that follows a text is.
func positionAfter(text []byte) string {
	line := text[bytes.LastIndexByte(text, '\n')+1:]
	return fmt.Sprintf("line %d, column %d", bytes.Count(text, []byte("\n"))+1, utf8.RuneCount(line)+1)
}
