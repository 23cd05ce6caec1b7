package main

import (
	"os"

	"golang.org/x/sys/unix"
)

// unread reports whether a pipe or a file has something to read, and reads none of it.
func unread(f *os.File) bool {
	n, err := unix.IoctlGetInt(int(f.Fd()), unix.TIOCINQ)
	return err == nil && n > 0
}
