package sandbox

import (
	"bytes"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
)

const maxIndex = 64 << 20

// mayBeTracked reports whether a repository in the workspace may track something in
// a folder. Git is not asked: a command can make a repository that has it run a program.
func mayBeTracked(root, folder string) bool {
	for top := filepath.Dir(folder); within(root, top); top = filepath.Dir(top) {
		git := filepath.Join(top, ".git")
		if elsewhere, ok := strings.CutPrefix(string(beginning(git)), "gitdir: "); ok {
			git = resolve(top, strings.TrimSpace(elsewhere))
		}
		if exists(git) {
			return mayList(git, filepath.ToSlash(strings.TrimPrefix(folder, top))[1:]+"/")
		}
		if top == root {
			break
		}
	}
	return false
}

// mayList looks for a path in git's index. Only versions 2 and 3, if they are not
// split, spell their paths out. See gitformat-index(5).
func mayList(git, path string) bool {
	index := beginning(filepath.Join(git, "index"))
	plain := bytes.HasPrefix(index, []byte("DIRC\x00\x00\x00\x02")) || bytes.HasPrefix(index, []byte("DIRC\x00\x00\x00\x03"))
	split := func() bool {
		entries, _ := os.ReadDir(git) // what cannot be listed cannot be used
		return slices.ContainsFunc(entries, func(e os.DirEntry) bool { return strings.HasPrefix(e.Name(), "sharedindex.") })
	}
	return len(index) > 0 && (!plain || len(index) == maxIndex || bytes.Contains(index, []byte(path)) || split())
}

// beginning returns the first maxIndex bytes of a regular file, and nothing of any other.
func beginning(path string) []byte {
	f, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil
	}
	defer f.Close()
	info, err := f.Stat()
	if err != nil || !info.Mode().IsRegular() {
		return nil
	}
	data := make([]byte, min(info.Size(), maxIndex))
	n, _ := io.ReadFull(f, data) // git replaces the file, and never shortens it
	return data[:n]
}
