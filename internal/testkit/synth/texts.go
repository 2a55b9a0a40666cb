package synth

import (
	"embed"
	"regexp"
	"strings"
	"unicode"
)

// Each text was cut by the cl100k_base tokenizer, and has a bar after each token.
// Where a token ends inside a character, its bar comes after that character.
//
//go:embed texts
var texts embed.FS

// A Piece is the text of one delta, and the number of tokens in it.
type Piece struct {
	Text   string
	Tokens int
}

// Pieces returns one of the texts as a server streams it: token by token, except
// that it must wait for the rest of a character. The name is "japanese",
// "chinese", "english", "json" or "numbers".
func Pieces(name string) []Piece {
	data, err := texts.ReadFile("texts/" + name + ".txt")
	if err != nil {
		panic(err)
	}
	var pieces []Piece
	for _, match := range regexp.MustCompile(`([^|]+)(\|+)`).FindAllStringSubmatch(string(data), -1) {
		pieces = append(pieces, Piece{Text: match[1], Tokens: len(match[2])})
	}
	return pieces
}

// Speculated returns the pieces as speculative decoding streams them, if it guesses
// the next token right in the given number of every four steps.
func Speculated(pieces []Piece, rightInFour int) []Piece {
	var joined []Piece
	for step := 0; len(pieces) > 0; step++ {
		piece := pieces[0]
		pieces = pieces[1:]
		guessedRight := step%4 < rightInFour
		if guessedRight && len(pieces) > 0 {
			piece = Piece{piece.Text + pieces[0].Text, piece.Tokens + pieces[0].Tokens}
			pieces = pieces[1:]
		}
		joined = append(joined, piece)
	}
	return joined
}

// IsASCII reports whether the piece has only ASCII characters.
func (p Piece) IsASCII() bool {
	return !strings.ContainsFunc(p.Text, func(r rune) bool { return r > unicode.MaxASCII })
}
