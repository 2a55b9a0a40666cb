package cli

import (
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"pi-metrics/internal/format"
	"pi-metrics/internal/history"
	"pi-metrics/internal/summary"
)

// Completions for /metrics. A shell gets its own from cobra.

// Complete returns the ways in which a text could go on, one on each line. A line has
// the whole new text, its last word and what that means, with tabs between them.
func Complete(text string, env Env) string {
	before, word := cutLastWord(text)
	args, err := Split(before)
	if err != nil {
		return ""
	}
	var offers []cobra.Completion
	if CompletesSession(text) {
		offers = (&app{Env: env}).recentSessions(word)
	} else {
		offers = offersAfter(args, word)
	}

	var lines, offered []string
	for _, offer := range offers {
		name, _, _ := strings.Cut(offer, "\t")
		// While Pi shows offers, Enter takes one. After a whole word, it should run the command.
		if name == word {
			return ""
		}
		if !slices.Contains(offered, name) {
			offered = append(offered, name)
			lines = append(lines, before+name+"\t"+offer)
		}
	}
	return strings.Join(lines, "\n")
}

// CompletesSession reports whether the last word of a text is a session's id. Only then does Complete read the history.
func CompletesSession(text string) bool {
	before, word := cutLastWord(text)
	followsCommand := strings.EqualFold(strings.TrimSpace(before), "session")
	return followsCommand && !strings.HasPrefix(word, "-") && !isRunRatherThanID(word)
}

func cutLastWord(text string) (before, word string) {
	start := strings.LastIndexByte(text, ' ') + 1
	return text[:start], text[start:]
}

// offersAfter returns the commands, groupings, flags or values of a flag that begin with word.
func offersAfter(args []string, word string) []cobra.Completion {
	if len(args) > 0 {
		flag, followsFlag := strings.CutPrefix(args[len(args)-1], "--")
		completeValue := flagValues()[flag]
		if followsFlag && completeValue != nil {
			offers, _ := completeValue(nil, nil, word)
			return offers
		}
		// The arguments may be complete, and then Enter should run them.
		if word == "" {
			return nil
		}
	}

	var printed strings.Builder
	request := slices.Concat([]string{cobra.ShellCompRequestCmd}, args, []string{word})
	_ = Run(request, Env{Out: &printed, Pi: new(Pi)}) // After a mistake in the arguments there are just no offers.
	// The help of a flag has backquotes around the name of its value.
	lines := strings.Split(strings.ReplaceAll(printed.String(), "`", ""), "\n")
	isNoOffer := func(line string) bool { return line == "" || strings.HasPrefix(line, ":") }
	return slices.DeleteFunc(lines, isNoOffer)
}

// recentSessions offers the latest sessions of this project whose id begins with word, or whose name contains it.
func (a *app) recentSessions(word string) (offers []cobra.Completion) {
	const mostOffers = 20
	word = strings.ToLower(word)
	// If the history cannot be read there are no offers, and the command will say why.
	_ = a.withHistory(func(v *history.View) error {
		offers = nil
		ids, err := summary.IDsOf(v)
		if err != nil {
			return err
		}
		latest, err := summary.LatestSessions(v, a.currentProject())
		for _, s := range latest {
			id := ids.Short(s)
			matches := strings.HasPrefix(strings.ToLower(id), word) || strings.Contains(strings.ToLower(s.Name), word)
			if matches && len(offers) < mostOffers {
				description := strings.TrimSpace(s.Last.Local().Format("2006-01-02 15:04") + " " + s.Name)
				offers = append(offers, cobra.CompletionWithDesc(format.Printable(id), format.Printable(description)))
			}
		}
		return err
	})
	return offers
}
