package cli

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"pi-metrics/internal/format"
	"pi-metrics/internal/report"
	"pi-metrics/internal/summary"
)

const about = `pi-metrics shows how fast your models are in Pi, and where the time and money
went. With no command, it runs "report". In Pi, /metrics takes the same
arguments.`

const examples = `  pi-metrics --by day --since 7d      the last week, day by day
  pi-metrics --sort tps               which model is fastest
  pi-metrics yesterday                what yesterday's money went on
  pi-metrics context                  what large prompts cost
  pi-metrics model,thinking           what each thinking level costs
  pi-metrics hour --model sonnet      when a model is slow
  pi-metrics tool                     which tools take the time
  pi-metrics --project . --on "last month"`

const howToRead = `How to read a report:
  TPS     Output tokens per second while the model was writing.
  ±11%    The 95% interval of that figure.
  ≈       An estimate. For TPS, it comes from the lengths and durations of
          responses, and needs ten or more. For a tool, some calls had no
          time of their own, and got a share of their turn's tool time.
  TTFT    The median time to the first token. Only watched runs have it.
  time    Working time. Waiting for your answer to a question is left out.
  cost    Pi's list price, also on a subscription. Where the provider tells
          Pi what it billed, as OpenRouter does, it is that amount.
  ≥       Pi had no price for some of the tokens, so the cost may be higher.`

func reportHelp() string {
	var b strings.Builder
	b.WriteString("A grouping alone is short for --by, and a date for --on. Give up to two of:")
	for _, d := range summary.Dimensions {
		fmt.Fprintf(&b, "\n  %-12s%s", d.Name, d.Help)
	}
	return b.String() + "\n\n" + howToRead
}

// showSwitchesPlainly has the help list --json, and not --json[=true|false], in a command and those below it.
func showSwitchesPlainly(c *cobra.Command) {
	// Package pflag adds the brackets if a value has a method that this wrapper hides.
	type plainValue struct{ pflag.Value }
	c.InitDefaultHelpFlag()
	c.Flags().VisitAll(func(flag *pflag.Flag) {
		if flag.Value.Type() == "bool" {
			flag.Value = plainValue{flag.Value}
		}
	})
	for _, below := range c.Commands() {
		showSwitchesPlainly(below)
	}
}

func groupingChoices() (choices []cobra.Completion) {
	for _, d := range summary.Dimensions {
		choices = append(choices, cobra.CompletionWithDesc(d.Name, d.Help))
	}
	return choices
}

func orderChoices() (choices []cobra.Completion) {
	for _, o := range report.OrderChoices() {
		choices = append(choices, cobra.CompletionWithDesc(o.Name, o.Help))
	}
	return choices
}

// flagValues says how to complete the value of a report's flag.
func flagValues() map[string]cobra.CompletionFunc {
	dates := offering([]cobra.Completion{"today", "yesterday", "24h", "7d", "30d", "this-week", "last-week", "this-month", "last-month"})
	return map[string]cobra.CompletionFunc{
		"by": offering(groupingChoices()), "sort": offering(orderChoices()), "since": dates, "until": dates, "on": dates,
		"provider": cobra.NoFileCompletions, "model": cobra.NoFileCompletions, "session": cobra.NoFileCompletions, "top": cobra.NoFileCompletions,
	}
}

// namesOf lists choices without their descriptions.
func namesOf(choices []cobra.Completion) string {
	names := make([]string, len(choices))
	for i, choice := range choices {
		names[i], _, _ = strings.Cut(choice, "\t")
	}
	return strings.Join(names, ", ")
}

// offering completes the last of a list of choices with commas between them.
func offering(choices []cobra.Completion) cobra.CompletionFunc {
	return func(_ *cobra.Command, _ []string, typed string) (offers []cobra.Completion, _ cobra.ShellCompDirective) {
		done := typed[:strings.LastIndexByte(typed, ',')+1]
		for _, choice := range choices {
			name, _, _ := strings.Cut(choice, "\t")
			isChosen := done == name+","
			if strings.HasPrefix(name, strings.ToLower(typed[len(done):])) && !isChosen {
				offers = append(offers, done+choice)
			}
		}
		return offers, cobra.ShellCompDirectiveNoFileComp | cobra.ShellCompDirectiveKeepOrder
	}
}

func (a *app) placeholdersCommand() *cobra.Command {
	return &cobra.Command{
		Use: "placeholders", Short: `What "format" and "working" in pi-metrics.json can hold`,
		Example: "  pi-metrics placeholders", Args: argsBetween(0, 0), ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(*cobra.Command, []string) error {
			var b strings.Builder
			for _, p := range format.Placeholders {
				fmt.Fprintf(&b, "%-16s%s\n", p.Name, p.Help)
			}
			return a.print(b.String())
		},
	}
}
