package family

import (
	"slices"
	"strings"
	"time"
)

// A File is one of a session's files, with what its path and header say about a parent.
type File struct {
	Key    string // the file's own; see KeyOf
	Folder string // for a file below the directory X/, the key of the session file X.jsonl, if there is one
	Parent string // the key of the header's parentSession, if any
}

// FileOf describes the file at path, whose header names the given parentSession.
// The function exists tells whether there is a file at some other path.
func FileOf(path, parentSession string, exists func(string) bool) File {
	return File{Key: KeyOf(path), Folder: folderOf(path, exists), Parent: KeyOf(parentSession)}
}

func hasKey(files []File, key string) bool {
	return key != "" && slices.ContainsFunc(files, func(f File) bool { return f.Key == key })
}

// NoFiles is for a caller of FileOf that does not look at the disk.
func NoFiles(string) bool { return false }

// KeyOf returns the part of a path that identifies a session file. It leaves out
// where the sessions lie, since they may have been moved or come from another machine.
// A name that Pi made is unique. Any other name keeps two directories with it.
func KeyOf(path string) string {
	parts := strings.FieldsFunc(strings.TrimSuffix(path, ".jsonl"), func(r rune) bool { return r == '/' || r == '\\' })
	if len(parts) == 0 {
		return ""
	}
	name := parts[len(parts)-1]
	if _, _, ok := ParseName(name); ok {
		return name
	}
	return strings.Join(parts[max(0, len(parts)-3):], "/")
}

func folderOf(path string, exists func(string) bool) string {
	dir := path
	for {
		end := strings.LastIndexAny(dir, `/\`)
		if end <= 0 {
			return ""
		}
		dir = dir[:end]
		_, _, namedByPi := ParseName(dir[strings.LastIndexAny(dir, `/\`)+1:])
		if namedByPi || exists(dir+".jsonl") {
			return KeyOf(dir)
		}
	}
}

// ParseName returns the id and the start of the session whose file Pi gave a name
// such as 2027-01-31T09-30-00-000Z_ID. It is not ok for any other name.
func ParseName(name string) (id string, began time.Time, ok bool) {
	const toSeconds = "2006-01-02T15-04-05"
	stamp, id, found := strings.Cut(name, "Z_")
	if !found || len(stamp) != len(toSeconds+"-000") {
		return "", time.Time{}, false
	}
	began, err := time.Parse(toSeconds+".000", stamp[:len(toSeconds)]+"."+stamp[len(toSeconds)+1:])
	return id, began, err == nil
}
