// Package gitindex tells a change to what git has staged from a refresh of its
// index, in which only the files' times are rewritten.
package gitindex

import (
	"bytes"
	"encoding/binary"
	"io"
	"os"
)

const maxIndex = 64 << 20

// Same reports whether two indexes are known to stage the same files.
func Same(a, b []byte) bool {
	entries, others := staged(a), staged(b)
	return entries != nil && others != nil && bytes.Equal(entries, others)
}

// Read reads and closes a file that was just opened. It returns nil for one that cannot be read whole.
func Read(f *os.File, err error) []byte {
	if err != nil {
		return nil
	}
	defer f.Close()
	data, err := io.ReadAll(io.LimitReader(f, maxIndex))
	if err != nil || len(data) == maxIndex {
		return nil
	}
	return data
}

// staged returns the mode, object, flags and name of each entry of an index, or
// nil unless it is of version 2, has SHA-1 names and is not split, as git writes by default.
// See gitformat-index(5).
func staged(index []byte) []byte {
	const header, mode, object, flags, name = 12, 24, 40, 60, 62
	if len(index) < header || string(index[:8]) != "DIRC\x00\x00\x00\x02" {
		return nil
	}
	entries, rest := []byte{}, index[header:]
	for range binary.BigEndian.Uint32(index[8:]) {
		if len(rest) < name {
			return nil
		}
		length := int(binary.BigEndian.Uint16(rest[flags:]) & 0xfff)
		size := (name + length + 8) &^ 7
		if len(rest) < size || bytes.IndexByte(rest[name:], 0) != length {
			return nil
		}
		entries = append(append(entries, rest[mode:mode+4]...), rest[object:size]...)
		rest = rest[size:]
	}
	if isSplit(rest) {
		return nil
	}
	return entries
}

// isSplit looks for the extension that names an index's other part.
func isSplit(extensions []byte) bool {
	const header, checksum = 8, 20
	for len(extensions) >= header+checksum {
		size := header + int(binary.BigEndian.Uint32(extensions[4:]))
		if string(extensions[:4]) == "link" || size < header || size > len(extensions) {
			return true
		}
		extensions = extensions[size:]
	}
	return false
}
