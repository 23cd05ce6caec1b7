package main

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/tendonhq/tendon/internal/term"
	"github.com/tendonhq/tendon/pkg/events"
)

func (a *app) answerCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "answer ID ANSWER",
		Short: "Answer a tool's question, and follow its run",
		Long:  "Answer a tool's question, and follow its run.\nANSWER is JSON or plain text, and - reads standard input.",
		Args:  asInUsage,
	}
	return a.decisionCommand(cmd, func(ctx context.Context, args []string) (verdict, error) {
		typed, err := argument(ctx, args[1])
		return func(asked events.Approval) events.Decision {
			return events.Decision{Verdict: events.Answer, Answer: term.Answer(asked, typed)}
		}, err
	})
}
