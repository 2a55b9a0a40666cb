package config

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const maxSize = 1_000_000

// readObject reads a file that holds one JSON object. Its errors leave out the path.
func readObject(path string) (map[string]json.RawMessage, error) {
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

func parseObject(data []byte) (map[string]json.RawMessage, error) {
	var fields map[string]json.RawMessage
	err := json.Unmarshal(data, &fields)
	syntax, isSyntaxError := errors.AsType[*json.SyntaxError](err)
	switch {
	case isSyntaxError:
		return nil, fmt.Errorf("bad JSON at %s: %s", position(data[:syntax.Offset]), cause(data, syntax))
	case err != nil || fields == nil:
		return nil, errors.New("not a JSON object")
	case !utf8.Valid(data):
		return nil, errors.New("not UTF-8 text")
	}
	return fields, nil
}

// cause explains the usual mistakes in a file that was written by hand, because
// encoding/json only names the first wrong byte.
func cause(data []byte, syntax *json.SyntaxError) string {
	if !strings.HasPrefix(syntax.Error(), "invalid character") {
		return syntax.Error()
	}
	at := max(0, syntax.Offset-1)
	found, _ := utf8.DecodeRune(data[at:])
	switch {
	case found == '/' || found == '#':
		return "JSON has no comments"
	case strings.ContainsRune("'‘’“”", found):
		return fmt.Sprintf(`%c is not JSON's quotation mark, "`, found)
	case found == '}' && bytes.HasSuffix(bytes.TrimSpace(data[:at]), []byte(",")):
		return "the last field has a comma after it"
	case found >= utf8.RuneSelf:
		return fmt.Sprintf("invalid character %+q", found)
	}
	return syntax.Error()
}

// position returns where the last character of text is.
func position(text []byte) string {
	_, size := utf8.DecodeLastRune(text)
	before := text[:len(text)-size]
	line := before[bytes.LastIndexByte(before, '\n')+1:]
	return fmt.Sprintf("line %d, column %d", bytes.Count(before, []byte("\n"))+1, utf8.RuneCount(line)+1)
}
