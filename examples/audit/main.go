// Audit is an outside service that copies every event of Tendon's log to a
// file, one JSON object a line. It uses only Tendon's public packages.
//
//	TENDON_NATS_URL=nats://… go run ./examples/audit audit.jsonl
//
// On a shared server it is the user that `tendon cluster keys --watcher audit`
// makes: set TENDON_NATS_CREDS, TENDON_NATS_CA and TENDON_APPROVAL_KEYS too.
//
// Its place in the log is a durable consumer, so it also gets what happened
// while it was down. Each event is in the file once, however it was stopped.
// After a restart a line may be out of order; sort by seq if that matters.
package main

import (
	"context"
	"errors"
	"log"
	"os"
	"os/signal"
	"syscall"

	"github.com/tendonhq/tendon/pkg/client"
	"github.com/tendonhq/tendon/pkg/events"
	"github.com/tendonhq/tendon/pkg/journal"
)

// consumer is the one that the watcher named audit may use.
const consumer = "watcher-audit"

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := run(ctx, os.Getenv, os.Args[1:])
	stop()
	if err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context, getenv func(string) string, args []string) error {
	if len(args) != 1 {
		return errors.New("usage: TENDON_NATS_URL=nats://… audit FILE")
	}
	tendon, err := client.Connect(ctx, getenv)
	if err != nil {
		return err
	}
	defer tendon.Close()
	file, err := openTrail(args[0])
	if err != nil {
		return err
	}
	defer file.Close()
	everything := journal.Consumer{Name: consumer, Filters: []string{events.LogRoot + ".>"}, Slots: 1}
	return tendon.Journal().Consume(ctx, everything, file.add)
}
