package layer

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/sys/unix"

	"github.com/tendonhq/tendon/internal/confine"
)

// writerOf names a process that has a file open for writing, if one can be found.
func writerOf(p confine.Path) string {
	f, info, err := p.Open()
	if err != nil {
		return ""
	}
	// A read lease is refused while anyone writes, and ends with the descriptor.
	_, err = unix.FcntlInt(f.Fd(), unix.F_SETLEASE, unix.F_RDLCK)
	if f.Close(); !errors.Is(err, unix.EAGAIN) {
		return ""
	}
	// A network file system refuses it for other reasons too.
	descriptors, _ := filepath.Glob("/proc/[0-9]*/fd/*")
	for _, descriptor := range descriptors {
		if writes(descriptor, info) {
			process := filepath.Dir(filepath.Dir(descriptor))
			name, _ := os.ReadFile(process + "/comm")
			return fmt.Sprintf("%s (process %s)", confine.Show(strings.TrimSpace(string(name))), filepath.Base(process))
		}
	}
	return ""
}

// writes looks only at files of the same name, as any other may be on a server that hangs.
func writes(descriptor string, file fs.FileInfo) bool {
	if target, _ := os.Readlink(descriptor); filepath.Base(target) != file.Name() {
		return false
	}
	link, err := os.Lstat(descriptor)
	if err != nil || link.Mode()&0o200 == 0 {
		return false
	}
	open, err := os.Stat(descriptor)
	return err == nil && os.SameFile(open, file)
}
