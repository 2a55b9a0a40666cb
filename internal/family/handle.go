package family

import (
	"strings"
	"time"
)

// Handle returns the name by which sessions refer to the one in a file. It leaves
// out where the sessions lie, since they may have been moved or come from another
// machine. Pi's own file names are unique; any other gets two directories with it.
func Handle(file string) string {
	parts := split(strings.TrimSuffix(file, ".jsonl"))
	if n := len(parts); n > 0 && namedByPi(parts[n-1]) {
		return parts[n-1]
	}
	return strings.Join(parts[max(0, len(parts)-3):], "/")
}

// Folder returns the handle of the session after whose file a directory above
// the given file is named, or "". exists tells whether there is such a file.
func Folder(file string, exists func(string) bool) string {
	for dir := file; ; {
		end := strings.LastIndexAny(dir, `/\`)
		if end <= 0 {
			return ""
		}
		dir = dir[:end]
		if namedByPi(dir[strings.LastIndexAny(dir, `/\`)+1:]) || exists(dir+".jsonl") {
			return Handle(dir)
		}
	}
}

func split(path string) []string {
	return strings.FieldsFunc(path, func(r rune) bool { return r == '/' || r == '\\' })
}

// namedByPi reports whether name is like 2027-01-31T09-30-00-000Z_ID.
func namedByPi(name string) bool {
	const date = "2006-01-02T15-04-05"
	stamp, _, ok := strings.Cut(name, "Z_")
	if !ok || len(stamp) != len(date+"-000") {
		return false
	}
	_, err := time.Parse(date, stamp[:len(date)])
	return err == nil
}
