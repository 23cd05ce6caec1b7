package main

import (
	"cmp"
	"context"
	"errors"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/tendonhq/tendon/internal/exit"
	"github.com/tendonhq/tendon/internal/host"
	"github.com/tendonhq/tendon/internal/term"
	"github.com/tendonhq/tendon/pkg/client"
	"github.com/tendonhq/tendon/pkg/events"
)

func (a *app) chatCommand() *cobra.Command {
	var request client.Request
	cmd := &cobra.Command{
		Use:   "chat",
		Short: "Talk with an agent",
		Long:  "Talk with an agent, in one thread. Ctrl-C stops a reply; Ctrl-D or /exit leaves.\nAway from a terminal, each line of standard input is a message.",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			ctx := cmd.Context()
			if err := a.workWith(ctx, request.Agent); err != nil {
				return err
			}
			request.Thread = cmp.Or(request.Thread, events.NewID())
			a.showRoot(ctx, a.workspaceOf(request.Agent), request.Resource)
			a.screen.Err.Note(term.Dim, "Ctrl-D leaves. To come back: %s", resumeChat(request))
			w := a.newWatcher(request.Thread)
			return w.after(ctx, a.chat(ctx, request, w))
		},
	}
	a.agentFlag(cmd, &request.Agent)
	a.threadFlags(cmd, &request)
	a.eventsFlag(cmd)
	return cmd
}

func resumeChat(request client.Request) string {
	command := "tendon chat --thread " + term.Quote(request.Thread)
	if request.Agent != "" {
		command += " --agent " + term.Quote(request.Agent)
	}
	if request.Resource != userName() {
		command += " --resource " + term.Quote(request.Resource)
	}
	return command
}

func (a *app) chat(ctx context.Context, request client.Request, w *watcher) error {
	var last error // errAsked while a question is open
	for {
		stop := w.meanwhile(ctx)
		message, err := a.screen.Message(ctx)
		stop()
		switch typed := strings.TrimSpace(message); {
		case errors.Is(err, io.EOF), typed == "/exit":
			return last
		case err != nil:
			return err
		case typed == "":
			if err := w.attend(ctx); err != nil && !errors.Is(err, exit.Waiting) {
				return err
			}
			continue
		}
		if a.session.Journal.Conn().IsClosed() {
			if err := a.open(ctx, host.Work); err != nil {
				return err
			}
		}
		request.Input = events.Text(message)
		run, err := a.session.Client.Start(ctx, traced(request))
		if err == nil {
			err = a.newFollower(run).finish(ctx)
		}
		a.screen.Out.EndLine()
		if last = nil; errors.Is(err, errAsked) {
			last = err
			continue
		}
		// A person can go on after a reply that failed or that they stopped; a script cannot.
		if err != nil && (!a.screen.Interactive() || !errors.Is(err, exit.Failed) && !errors.Is(err, exit.Cancelled)) {
			return err
		}
	}
}
