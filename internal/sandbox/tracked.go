package sandbox

import (
	"bytes"
	"encoding/binary"
	"encoding/hex"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
)

const maxIndex = 64 << 20

// indexes keeps each repository's index, by its .git, while one command's mounts are planned.
type indexes map[string]index

// An index is git's list of tracked files. See gitformat-index(5).
type index struct {
	data []byte
	// opaque says that it does not spell its paths out, as versions 2 and 3 do unless they are split.
	opaque bool
}

// mayTrack reports whether a repository in the workspace may track something in
// a folder. Git is not asked: a command can make a repository that has it run a program.
func (known indexes) mayTrack(root, folder string) bool {
	for top := filepath.Dir(folder); within(root, top); top = filepath.Dir(top) {
		git := filepath.Join(top, ".git")
		if elsewhere, ok := strings.CutPrefix(string(beginning(git)), "gitdir: "); ok {
			git = resolve(top, strings.TrimSpace(elsewhere))
		}
		if exists(git) {
			if _, ok := known[git]; !ok {
				known[git] = readIndex(git)
			}
			return known[git].opaque || known[git].lists(filepath.ToSlash(strings.TrimPrefix(folder, top))[1:]+"/")
		}
		if top == root {
			break
		}
	}
	return false
}

func readIndex(git string) index {
	data := beginning(filepath.Join(git, "index"))
	plain := bytes.HasPrefix(data, []byte("DIRC\x00\x00\x00\x02")) || bytes.HasPrefix(data, []byte("DIRC\x00\x00\x00\x03"))
	entries, _ := os.ReadDir(git) // what cannot be listed cannot be used
	split := slices.ContainsFunc(entries, func(e os.DirEntry) bool {
		// Such a file stays when the index is joined again, but is no longer named in it.
		hash, shared := strings.CutPrefix(e.Name(), "sharedindex.")
		named, _ := hex.DecodeString(hash)
		return shared && bytes.Contains(data, named)
	})
	return index{data, len(data) > 0 && (!plain || split || len(data) == maxIndex)}
}

// lists reports whether a path begins with prefix. A path ends with a zero, and
// its length stands just before it, or before two more bytes of flags.
func (x index) lists(prefix string) bool {
	const lengthBits = 0xfff
	for at := 4; at < len(x.data); at++ {
		skipped := bytes.Index(x.data[at:], []byte(prefix))
		if skipped < 0 {
			break
		}
		at += skipped
		length := min(bytes.IndexByte(x.data[at:], 0), lengthBits)
		for _, flags := range []int{at - 2, at - 4} {
			if int(binary.BigEndian.Uint16(x.data[flags:])&lengthBits) == length {
				return true
			}
		}
	}
	return false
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
