package mastra

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"time"

	"github.com/tendonhq/tendon/bench/internal/reads"
)

// A side is Tendon with one durability, or Mastra in one mode.
type side string

const (
	process side = "process"
	disk    side = "disk"
	plain   side = "plain"
	durable side = "durable"
)

var (
	tendons = []side{process, disk}
	mastras = []side{plain, durable}
)

func (s side) isTendon() bool { return slices.Contains(tendons, s) }

// A server is a side at work, in a process of its own. It is safe for concurrent use.
type server interface {
	// run follows a run in a new thread until it ends or waits for approval.
	run(ctx context.Context, prompt string) (outcome, error)
	// approve lets a run go on, and follows it to its end.
	approve(ctx context.Context, a approval) (outcome, error)
	// list fetches all the approvals that wait.
	list(ctx context.Context) (listing, error)
	pid() int
	stop()
}

type outcome struct {
	Answer      string
	Results     []string
	FirstResult time.Duration // from the call until the caller saw it
	Waiting     *approval
}

type approval struct {
	Run string `json:"run"`
	ID  string `json:"id"`
}

type listing struct {
	Count int
	Took  time.Duration
}

// A project is a folder that holds a workspace, and the state of the side that works there.
type project string

func (p project) path(names ...string) string {
	return filepath.Join(string(p), filepath.Join(names...))
}

func (b *bench) newProject() (project, error) {
	dir, err := os.MkdirTemp(b.dir, "project-")
	if err != nil {
		return "", err
	}
	p := project(dir)
	if err := os.Mkdir(p.path("workspace"), 0o700); err != nil {
		return "", err
	}
	return p, reads.WriteFiles(p.path("workspace"))
}

// command runs a program in the project. It gets none of the user's keys or settings.
func (p project) command(ctx context.Context, program string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Dir, cmd.Env = string(p), []string{"HOME=" + string(p), "PATH=" + os.Getenv("PATH")}
	return cmd
}

// An instance is a server and its project.
type instance struct {
	server
	project
	side side
}

// start starts a side in a new project. The caller stops it.
func (b *bench) start(ctx context.Context, s side) (i instance, err error) {
	if i.project, err = b.newProject(); err != nil {
		return i, err
	}
	if i.side = s; s.isTendon() {
		i.server, err = b.startTendon(ctx, s, i.project)
	} else {
		i.server, err = b.startMastra(ctx, s, i.project)
	}
	return i, err
}

// inTurn gives each side a new process, and the machine to itself.
func (b *bench) inTurn(ctx context.Context, measure func(instance) error) error {
	for _, s := range b.sides {
		i, err := b.start(ctx, s)
		if err == nil {
			err = measure(i)
			i.stop()
		}
		if err != nil {
			return fmt.Errorf("%s: %w", s, err)
		}
	}
	return nil
}

// read makes a run of n steps, and checks it.
func read(ctx context.Context, s server, n int) error {
	o, err := s.run(ctx, reads.Prompt(n))
	if err != nil {
		return err
	}
	return reads.Check(n, o.Answer, o.Results)
}
