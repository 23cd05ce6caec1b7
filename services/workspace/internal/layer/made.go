package layer

import (
	"crypto/sha256"
	"encoding/binary"
	"os"
	"path/filepath"
	"sync"

	"github.com/tendonhq/tendon/pkg/events"
)

const (
	// madeFormat names the file, and so its layout: marks of 16 bytes, each of a
	// path with its contents. One that comes a second time is taken off.
	madeFormat = "made-v1"
	markSize   = 16
	maxMarks   = 1 << 20
)

type mark [2]uint64

// Made remembers the files that commands made and nobody has changed since.
// Forgetting one only means that deleting it asks, so it is never synced and
// its errors are dropped. It is safe for concurrent use.
type Made struct {
	file    string
	mu      sync.Mutex
	marks   map[mark]bool // nil until first needed
	written int
}

// OpenMade returns the record that is kept in dir.
func OpenMade(dir string) *Made { return &Made{file: filepath.Join(dir, madeFormat)} }

func markOf(name string, f *events.File) mark {
	sum := sha256.Sum256([]byte(name + "\x00" + string(f.Type) + f.Hash + f.Link))
	return readMark(sum[:])
}

func readMark(b []byte) mark { return mark{binary.BigEndian.Uint64(b), binary.BigEndian.Uint64(b[8:])} }

func (k mark) append(b []byte) []byte {
	return binary.BigEndian.AppendUint64(binary.BigEndian.AppendUint64(b, k[0]), k[1])
}

// Has reports whether a command made the file as it is.
func (m *Made) Has(name string, f *events.File) bool {
	defer m.lock()()
	return m.marks[markOf(name, f)]
}

// Note takes in the changes of a command. A person's file stays theirs,
// wherever a command moves it and whatever it writes there.
func (m *Made) Note(changes []events.Change) {
	defer m.lock()()
	var log []byte
	for _, c := range changes {
		if InGit(c.Path) {
			continue
		}
		if c.Before != nil {
			old := markOf(c.Path, c.Before)
			if c.From != "" {
				old = markOf(c.From, c.Before)
			}
			if !m.marks[old] {
				continue
			}
			log = m.flip(old).append(log)
		}
		if c.After != nil && !m.marks[markOf(c.Path, c.After)] {
			log = m.flip(markOf(c.Path, c.After)).append(log)
		}
	}
	m.save(log)
}

func (m *Made) flip(k mark) mark {
	if m.marks[k] {
		delete(m.marks, k)
	} else {
		m.marks[k] = true
	}
	return k
}

func (m *Made) lock() (unlock func()) {
	m.mu.Lock()
	if m.marks == nil {
		data, _ := os.ReadFile(m.file)
		for m.marks = map[mark]bool{}; len(data) >= markSize; data = data[markSize:] {
			m.flip(readMark(data))
			m.written++
		}
	}
	return m.mu.Unlock
}

// save appends to the file, or starts it afresh once most of it is out of date.
func (m *Made) save(log []byte) {
	if len(log) == 0 {
		return
	}
	if len(m.marks) > maxMarks {
		clear(m.marks)
	}
	if m.written+len(log)/markSize > 2*len(m.marks)+1000 {
		log, m.written = nil, 0
		for k := range m.marks {
			log = k.append(log)
		}
		_ = os.Remove(m.file)
	}
	if f, err := os.OpenFile(m.file, os.O_WRONLY|os.O_CREATE, 0o600); err == nil {
		n, _ := f.WriteAt(log, int64(m.written)*markSize)
		m.written += n / markSize
		_ = f.Close()
	}
}
