//go:build unix

package changeset

import (
	"io/fs"
	"syscall"
)

const errOtherDevice = syscall.EXDEV

// keepOwner gives a file the owner and group of old, as far as this user may.
func keepOwner(chown func(uid, gid int) error, old fs.FileInfo) {
	if stat, ok := old.Sys().(*syscall.Stat_t); ok && chown(int(stat.Uid), int(stat.Gid)) != nil {
		_ = chown(-1, int(stat.Gid))
	}
}

// HardLinked reports whether a file has other names, which keep the old
// contents when it is replaced.
func HardLinked(info fs.FileInfo) bool {
	stat, ok := info.Sys().(*syscall.Stat_t)
	return ok && stat.Nlink > 1
}
