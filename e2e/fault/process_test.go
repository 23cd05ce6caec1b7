//go:build linux

package fault

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"sync"
	"sync/atomic"
	"syscall"
	"time"
)

// A process is kept running from start until it is stopped or killed. If it
// gives up, that fails the suite, and it is started again so that the rest is tried.
type process struct {
	name, kind string
	command    func() *exec.Cmd
	log        *os.File
	links      []*link // all that connect it to the cluster

	ready  atomic.Bool // it has said so since it last started
	gaveUp atomic.Int32

	mu      sync.Mutex
	wanted  bool
	running *os.Process
	exited  chan struct{}
}

func (p *process) start() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.wanted = true
	p.launch()
}

func (p *process) launch() {
	if !p.wanted || p.running != nil {
		return
	}
	cmd := p.command()
	cmd.Stdout, cmd.Stderr, cmd.WaitDelay = p, p.log, time.Second
	cmd.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
	p.note("start")
	if err := cmd.Start(); err != nil {
		p.note(err)
		return
	}
	p.running, p.exited = cmd.Process, make(chan struct{})
	go func() {
		p.note(fmt.Sprint("exit: ", cmd.Wait()))
		p.mu.Lock()
		defer p.mu.Unlock()
		p.running = nil
		p.ready.Store(false)
		close(p.exited)
		if p.wanted {
			p.gaveUp.Add(1)
			p.note("gave up")
			time.AfterFunc(250*time.Millisecond, func() {
				p.mu.Lock()
				defer p.mu.Unlock()
				p.launch()
			})
		}
	}()
}

// Write takes the process's standard output.
func (p *process) Write(text []byte) (int, error) {
	if bytes.Contains(text, []byte("ready")) {
		p.ready.Store(true)
	}
	return p.log.Write(text)
}

func (p *process) note(what any) {
	fmt.Fprintln(p.log, time.Now().Format("15:04:05.000"), "SUITE", what)
}

func (p *process) stop() { p.end(syscall.SIGTERM) }
func (p *process) kill() { p.end(syscall.SIGKILL) }

func (p *process) end(signal syscall.Signal) {
	p.mu.Lock()
	p.wanted = false
	exited := p.exited
	p.mu.Unlock()
	p.signal(signal)
	if exited != nil {
		<-exited
	}
}

func (p *process) signal(signal syscall.Signal) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.running != nil {
		p.note(signal)
		_ = p.running.Signal(signal) // it may just have exited
	}
}

// pid is zero while the process is not running.
func (p *process) pid() int {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.running == nil {
		return 0
	}
	return p.running.Pid
}
