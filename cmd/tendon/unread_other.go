//go:build !linux

package main

import "os"

// unread reports whether a file has something to read, and reads none of it. macOS gives a pipe's size too.
func unread(f *os.File) bool {
	info, err := f.Stat()
	return err == nil && info.Size() > 0
}
