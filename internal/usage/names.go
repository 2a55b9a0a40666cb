package usage

import (
	"path"
	"regexp"
	"strings"
)

// pathLike matches a path or a URL, and not a name such as vendor/model.
var pathLike = regexp.MustCompile(`(?i)^[/~.]|^file:|:/|\\|/$|\.(gguf|ggml|bin|safetensors|llamafile|onnx)$`)

// WithoutPath keeps the last part of a path. A local server may name a model by
// its file, whose path may hold a user's name.
func WithoutPath(model string) string {
	if !pathLike.MatchString(model) {
		return model
	}
	return path.Base(strings.ReplaceAll(model, `\`, "/"))
}

// ModelKey names a model as Pi's /session does.
func ModelKey(provider, model string) string {
	switch {
	case model == "":
		return "Tools/summaries"
	case provider == "":
		return model
	}
	return provider + "/" + model
}

// InvalidTool stands in for a name that no tool could have.
const InvalidTool = "(invalid)"

// ToolName returns a name as it may be kept. A server can garble a tool call so
// that its name holds the arguments, which may be secret. Providers accept only
// short names made of these characters, so any other name is no tool's.
func ToolName(name string) string {
	const longest = 128
	isForeign := func(r rune) bool {
		isLetterOrDigit := 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' || '0' <= r && r <= '9'
		return !isLetterOrDigit && !strings.ContainsRune("_.:-", r)
	}
	if len(name) > longest || strings.ContainsFunc(name, isForeign) {
		return InvalidTool
	}
	return name
}

// ModelName returns the model in a subagent's report, or "" unless it is one word of ASCII.
// Any tool may have a field of that name, and fill it with text that must not be stored.
func ModelName(name string) string {
	const longest = 200
	isForeign := func(r rune) bool { return r <= ' ' || r > '~' }
	if len(name) > longest || strings.ContainsFunc(name, isForeign) {
		return ""
	}
	return name
}

// ThinkingLevels are Pi's names for how much a model may think, from least to most.
var ThinkingLevels = []string{"off", "minimal", "low", "medium", "high", "xhigh", "max"}

// SplitModel takes apart a model that is written as for Pi's --model, such as
// anthropic/claude-opus-5:high. The provider and the thinking level may be absent.
func SplitModel(given string) (provider, model, thinking string) {
	model = given
	for _, level := range ThinkingLevels {
		if rest, found := strings.CutSuffix(given, ":"+level); found {
			model, thinking = rest, level
		}
	}
	if before, after, found := strings.Cut(model, "/"); found {
		provider, model = before, after
	}
	return provider, model, thinking
}

// UniqueNames answers questions such as "which provider has this model?". The answer
// for a key is the one name that was added for it, or "" if different names were added.
type UniqueNames[K comparable] map[K]string

// Add records that a key was seen with a name.
func (s UniqueNames[K]) Add(key K, name string) {
	if earlier, seen := s[key]; seen && earlier != name {
		name = ""
	}
	s[key] = name
}
