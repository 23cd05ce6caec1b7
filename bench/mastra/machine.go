package mastra

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"time"

	"github.com/tendonhq/tendon/bench/internal/reads"
	"github.com/tendonhq/tendon/bench/internal/stats"
)

// describeMachine notes the hardware, and refuses a folder where a sync would cost nothing.
func (b *bench) describeMachine(ctx context.Context) error {
	memory, err := procMiB("/proc/meminfo", "MemTotal")
	if err != nil {
		return fmt.Errorf("the comparison needs Linux: %w", err)
	}
	df, err := output(exec.CommandContext(ctx, "df", "--output=fstype", b.dir))
	if err != nil {
		return err
	}
	_, fileSystem, _ := strings.Cut(df, "\n")
	if fileSystem == "tmpfs" || fileSystem == "ramfs" {
		return fmt.Errorf("%s is in memory (%s); name a folder on a disk with -dir", filepath.Dir(b.dir), fileSystem)
	}
	sync, err := syncTime(b.dir)
	if err != nil {
		return err
	}
	processor, err := procField("/proc/cpuinfo", "model name")
	if err != nil {
		processor = runtime.GOARCH // ARM kernels give no name
	}
	loads, err := os.ReadFile("/proc/loadavg")
	if err != nil {
		return err
	}
	load, _, _ := strings.Cut(string(loads), " ")
	b.note("%d cores of %s, %.0f GiB, Linux, %s. The load average at the start was %s.", runtime.NumCPU(), processor, memory/1024, runtime.Version(), load)
	b.note("The disk (%s) appends and syncs 1 kB in %s ms.", fileSystem, number(ms(sync)))
	return nil
}

func syncTime(dir string) (time.Duration, error) {
	f, err := os.Create(filepath.Join(dir, "sync"))
	if err != nil {
		return 0, err
	}
	defer f.Close()
	return stats.P50(200, func() error {
		if _, err := f.WriteString(reads.Kilobyte); err != nil {
			return err
		}
		return f.Sync()
	})
}

// procField returns the first value of a "name: value" file.
func procField(file, name string) (string, error) {
	text, err := os.ReadFile(file)
	if err != nil {
		return "", err
	}
	for line := range strings.Lines(string(text)) {
		if key, value, _ := strings.Cut(line, ":"); strings.TrimSpace(key) == name {
			return strings.TrimSpace(value), nil
		}
	}
	return "", fmt.Errorf("%s has no %s", file, name)
}

func procMiB(file, name string) (float64, error) {
	value, err := procField(file, name)
	if err != nil {
		return 0, err
	}
	var kiB float64
	_, err = fmt.Sscanf(value, "%f kB", &kiB)
	return kiB / 1024, err
}
