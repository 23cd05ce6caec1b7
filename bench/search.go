package main

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"runtime/metrics"
	"strings"
	"time"

	"github.com/tendonhq/tendon/bench/internal/stats"
	"github.com/tendonhq/tendon/internal/host"
)

func init() { sections["search"] = search }

// searches are queries on Go's source, each with a file that must be among its five results.
var searches = [][2]string{
	{"ErrShortWrite", "io/io.go"},
	{"ListenAndServeTLS", "net/http/server.go"},
	{"parse multipart form", "net/http/request.go"},
	{"huffman code lengths", "compress/"},
	{"thundering herd", ".go"},
	{"how does the scheduler steal work from another P", "runtime/proc.go"},
	{"constant time compare", "constant_time.go"},
	{"parse duration", "time/format.go"},
	{"世界", ".go"},
}

// search compares whole calls of the search tool, through the gate and the log, with one scan by ripgrep.
func search(ctx context.Context) error {
	tree, err := goSource(ctx)
	if err != nil {
		return err
	}
	r, err := newRig(ctx, tree, "durability: process\nsearch: {wait: 1h}")
	if err != nil {
		return err
	}
	defer r.close(ctx)
	scans, err := stats.Sample(10, func() error { _, err := ripgrep(ctx, tree, "-n", searches[0][0]); return err })
	if err != nil {
		return err
	}
	scan := stats.Median(scans)
	if err := r.firstSearch(ctx, scan); err != nil {
		return err
	}
	var all []time.Duration
	for _, q := range searches {
		samples, err := stats.Sample(20, func() error { return r.search(ctx, q) })
		if err != nil {
			return err
		}
		all = append(all, samples...)
		report(fmt.Sprintf("%.46s", q[0]), "%s", ms(stats.Median(samples)))
	}
	report("p50 of all", "%s, %.3f of ripgrep's %s", ms(stats.Median(all)), stats.Median(all).Seconds()/scan.Seconds(), ms(scan))

	r.Close(ctx)
	if r.Session, err = host.Open(ctx, r.config, host.Options{Mode: host.Stay}); err != nil {
		return err
	}
	began := time.Now()
	err = r.search(ctx, searches[0])
	report("first call after a restart", "%s, %s a scan", ms(time.Since(began)), times(time.Since(began), scan))
	return err
}

func (r *rig) search(ctx context.Context, q [2]string) error {
	found, err := r.call(ctx, "search", map[string]string{"query": q[0]})
	if err == nil && !strings.Contains(found, q[1]) {
		err = fmt.Errorf("%q did not find %s:\n%s", q[0], q[1], found)
	}
	return err
}

// firstSearch reports what it takes to build the index.
func (r *rig) firstSearch(ctx context.Context, scan time.Duration) error {
	runtime.GC()
	idle, began := liveHeap(), time.Now()
	peak, done := idle, make(chan error)
	go func() { done <- r.search(ctx, searches[0]) }()
	for building := true; building; peak = max(peak, liveHeap()) {
		select {
		case err := <-done:
			if building = false; err != nil {
				return err
			}
		case <-time.After(20 * time.Millisecond):
		}
	}
	report("first call, which builds the index", "%.1f s, %s a scan", time.Since(began).Seconds(), times(time.Since(began), scan))
	runtime.GC()
	runtime.GC() // the second empties the pools
	report("live heap", "%.0f MB more at the peak, %.0f MB afterwards", (peak-idle)/1e6, (liveHeap()-idle)/1e6)
	report("on disk", "%.0f MB for a tree of %.0f MB", bytesUnder(filepath.Join(r.config.StateDir, "workspaces"))/1e6, bytesUnder(r.root)/1e6)
	return nil
}

func liveHeap() float64 {
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(live)
	return float64(live[0].Value.Uint64())
}

func bytesUnder(dir string) (total float64) {
	_ = fs.WalkDir(os.DirFS(dir), ".", func(name string, _ fs.DirEntry, _ error) error {
		if info, err := os.Lstat(filepath.Join(dir, name)); err == nil && info.Mode().IsRegular() {
			total += float64(info.Size())
		}
		return nil
	})
	return total
}
