package client_test

import (
	"context"
	"log"
	"os"
	"path/filepath"

	"github.com/tendonhq/tendon/internal/config"
	"github.com/tendonhq/tendon/internal/host"
)

// tendonUp gives the example a whole Tendon, over a folder that holds notes.old.
func tendonUp() (getenv func(string) string, stop func()) {
	must := func(err error) {
		if err != nil {
			log.Fatal(err)
		}
	}
	dir, err := os.MkdirTemp("", "client")
	must(err)
	root := filepath.Join(dir, "project")
	must(os.Mkdir(root, 0o700))
	must(os.WriteFile(filepath.Join(root, "notes.old"), []byte("old\n"), 0o600))
	cfg, err := config.Parse(root, nil, nil)
	must(err)
	cfg.StateDir = filepath.Join(dir, "state")
	session, err := host.Open(context.Background(), cfg, host.Options{Mode: host.Stay})
	must(err)
	getenv = func(name string) string { return map[string]string{"TENDON_NATS_URL": session.URL}[name] }
	return getenv, func() { session.Close(context.Background()); _ = os.RemoveAll(dir) }
}
