package mastra

import (
	"context"
	"crypto/sha256"
	"embed"
	"encoding/json"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
)

var (
	//go:embed package.json package-lock.json
	manifests embed.FS
	//go:embed package-lock.json
	lockFile []byte
	//go:embed driver.mjs
	driverSource []byte
)

const needNode = "Mastra needs Node 22.13 or later: name one with -node, or leave Mastra out with -sides process,disk"

// installMastra installs the pinned packages below home, unless they are there.
func (b *bench) installMastra(ctx context.Context, home string) (err error) {
	if b.node, err = locate(b.node); err != nil {
		return fmt.Errorf("%w\n%s", err, needNode)
	}
	version, err := output(exec.CommandContext(ctx, b.node, "--version"))
	if err != nil {
		return err
	}
	if !recentNode(version) {
		return fmt.Errorf("%s is %s\n%s", b.node, version, needNode)
	}
	var lock struct {
		Packages map[string]struct{ Version string }
	}
	if err := json.Unmarshal(lockFile, &lock); err != nil {
		return err
	}
	b.note("Mastra %s on Node %s.", lock.Packages["node_modules/@mastra/core"].Version, version)

	dir := filepath.Join(home, fmt.Sprintf("mastra-%.6x", sha256.Sum256(lockFile)))
	if _, err := os.Stat(dir); err != nil {
		if err := b.npmInstall(ctx, dir); err != nil {
			return err
		}
	}
	b.driver = filepath.Join(dir, "driver.mjs")
	return os.WriteFile(b.driver, driverSource, 0o600)
}

func recentNode(version string) bool {
	var major, minor int
	_, err := fmt.Sscanf(version, "v%d.%d", &major, &minor)
	return err == nil && slices.Compare([]int{major, minor}, []int{22, 13}) >= 0
}

// npmInstall makes dir only once the installation is whole.
func (b *bench) npmInstall(ctx context.Context, dir string) error {
	log.Printf("installing Mastra into %s", dir)
	partial := filepath.Join(b.dir, "npm")
	if err := os.CopyFS(partial, manifests); err != nil {
		return err
	}
	npm, err := exec.LookPath(filepath.Join(filepath.Dir(b.node), "npm"))
	if err != nil {
		npm = "npm"
	}
	cmd := exec.CommandContext(ctx, npm, "ci", "--ignore-scripts", "--no-audit", "--no-fund")
	cmd.Dir = partial
	cmd.Env = append(os.Environ(), "PATH="+filepath.Dir(b.node)+string(os.PathListSeparator)+os.Getenv("PATH"))
	if _, err := output(cmd); err != nil {
		return err
	}
	return os.Rename(partial, dir)
}
