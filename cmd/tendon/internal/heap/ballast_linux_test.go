package heap

import (
	"bytes"
	"os"
	"runtime"
	"syscall"
	"testing"
	"unsafe"
)

var garbage []byte

func TestTheBallastIsNotResident(t *testing.T) {
	// Packages leave garbage as they start, so the ballast begins on used pages.
	garbage = make([]byte, floor/16)
	clear(garbage)
	garbage = nil
	runtime.GC()

	var total int
	for _, piece := range newBallast() {
		total += resident(t, piece)
	}
	if total > floor/2 {
		t.Errorf("%d of its %d bytes are resident", total, floor)
	}
}

// resident asks about these very pages, since the process's total has the race detector's too.
func resident(t *testing.T, b []byte) int {
	t.Helper()
	size := os.Getpagesize()
	pages := make([]byte, len(b)/size)
	first := uintptr(unsafe.Pointer(&b[0])) &^ uintptr(size-1)
	if _, _, errno := syscall.Syscall(syscall.SYS_MINCORE, first, uintptr(len(b)), uintptr(unsafe.Pointer(&pages[0]))); errno != 0 {
		t.Fatal(errno)
	}
	return bytes.Count(pages, []byte{1}) * size
}
