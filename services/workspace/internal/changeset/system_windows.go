package changeset

import (
	"io/fs"

	"golang.org/x/sys/windows"
)

const errOtherDevice = windows.ERROR_NOT_SAME_DEVICE

// keepOwner does nothing: a new file inherits its folder's access list.
func keepOwner(func(uid, gid int) error, fs.FileInfo) {}

// HardLinked reports false, as Windows does not say so in a listing.
func HardLinked(fs.FileInfo) bool { return false }
