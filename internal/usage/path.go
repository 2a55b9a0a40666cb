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
