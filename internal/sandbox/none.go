package sandbox

import (
	"os"
	"path/filepath"
)

const gapResources = "Memory, processor time and disk space are not limited."

// none confines nothing. It clears the environment and ends what a command leaves running.
type none struct {
	options Options
	env     environment
	modules string
}

func openNone(o Options) (backend, error) {
	env := hostEnvironment(cacheDir(o))
	env["HOME"] = userHome()
	return &none{o, env, goModules()}, nil
}

func (*none) describe() Description {
	return Description{Gaps: []string{
		"A command can read and change whatever you can, your credentials and Tendon's state included.",
		"A command can reach the network.",
		gapStrays,
		gapResources,
	}}
}

func (n *none) start(c Command, std stdio) (tree, error) {
	return withScratch(func(scratch string) (tree, error) {
		temporary := environment{"TMPDIR": scratch, "TMP": scratch, "TEMP": scratch}
		env := list(n.env, temporary, goProxy(n.modules, c.Network), n.options.Env, c.Env)
		return job{Argv: c.Argv, Env: env, Dir: c.Cwd, Scratch: scratch}.start(std)
	})
}

func (*none) close() {}

// Unconfined returns a sandbox for a program of the user's own. It confines nothing,
// but it clears the environment, and ends the program's whole tree even if Tendon
// is killed. Commands start in a lasting folder below home, where no agent can write.
func Unconfined(home string) (*Sandbox, error) {
	cwd := filepath.Join(home, "cwd")
	if err := os.MkdirAll(cwd, 0o700); err != nil {
		return nil, err
	}
	return Open(Options{Backend: "none", Root: cwd, Dir: home})
}
