package backup

import (
	"archive/zip"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/tendonhq/tendon/internal/config"
	"github.com/tendonhq/tendon/internal/dial"
	"github.com/tendonhq/tendon/internal/presence"
	"github.com/tendonhq/tendon/pkg/events"
	"github.com/tendonhq/tendon/pkg/journal"
)

// A File is a backup that has been read through and found whole.
type File struct {
	Manifest
	archive *zip.ReadCloser
}

// Open checks a backup, and refuses one of a newer format. The caller closes it.
func Open(path string) (*File, error) {
	archive, err := zip.OpenReader(path)
	if _, unreadable := errors.AsType[*fs.PathError](err); unreadable {
		return nil, err
	} else if err != nil {
		return nil, fmt.Errorf("%s is not a backup, or only part of one: %w", path, err)
	}
	f := &File{archive: archive}
	if err := f.check(); err != nil {
		f.Close()
		return nil, fmt.Errorf("%s %w", path, err)
	}
	return f, nil
}

// Close releases the file.
func (f *File) Close() { _ = f.archive.Close() }

func (f *File) check() error {
	text, err := fs.ReadFile(f.archive, manifestName)
	if err == nil {
		err = json.Unmarshal(text, &f.Manifest)
	}
	switch {
	case f.Format > format:
		return fmt.Errorf("is in format %d and this Tendon reads up to %d; upgrade Tendon", f.Format, format)
	case err != nil || f.Format < 1 || slices.ContainsFunc(f.Streams, func(s stream) bool { return s.Config == nil }):
		return errors.New("is not a backup of Tendon's, or its manifest is damaged")
	}
	for _, entry := range f.archive.File {
		r, err := entry.Open()
		if err == nil {
			_, err = io.Copy(io.Discard, r) //nolint:gosec // nothing is kept, and only the end has the checksum
			_ = r.Close()
		}
		if err != nil {
			return fmt.Errorf("is damaged at %q: %w", entry.Name, err)
		}
	}
	return nil
}

// Restore fills a place that has no log, and returns how many replicas it has.
// If it fails, it takes its streams away again. j is of no use afterwards.
func (f *File) Restore(ctx context.Context, j *journal.Journal, cfg *config.Config) (replicas int, err error) {
	err = asAdmin(ctx, j, func(ctx context.Context) (err error) {
		replicas, err = f.restore(ctx, j, cfg)
		return err
	})
	return replicas, err
}

func (f *File) restore(ctx context.Context, j *journal.Journal, cfg *config.Config) (replicas int, err error) {
	js, err := jetstream.New(j.Conn())
	if err != nil {
		return 0, err
	}
	there, err := list(ctx, js)
	if err != nil {
		return 0, err
	}
	if err := cmp.Or(vacant(there), unattended(j.Conn()), f.fits(cfg, there[logStream])); err != nil {
		return 0, err
	}
	for i, r := range f.Roots {
		for _, p := range r.places(cfg, i) {
			if err := p.restore(ctx, &f.archive.Reader); err != nil {
				return 0, fmt.Errorf("restore what the workspace %s keeps: %w", r.Workspace, err)
			}
		}
	}
	asked, _ := strconv.Atoi(cfg.Getenv("TENDON_NATS_REPLICAS")) // checked when the journal was opened
	replicas = cmp.Or(asked, there[logStream].Config.Replicas)
	return replicas, f.restoreStreams(ctx, js, there, replicas)
}

func (f *File) restoreStreams(ctx context.Context, js jetstream.JetStream, there map[string]*jetstream.StreamInfo, replicas int) (err error) {
	// The log comes last, so that a place which has it has everything.
	isLog := func(s stream) bool { return s.Name == logStream }
	ordered := slices.DeleteFunc(slices.Clone(f.Streams), isLog)
	if i := slices.IndexFunc(f.Streams, isLog); i >= 0 {
		ordered = append(ordered, f.Streams[i])
	}
	var restored []string
	for _, s := range ordered {
		if there[s.Name] != nil {
			err = js.DeleteStream(ctx, s.Name)
		}
		if err == nil {
			err = s.restore(ctx, js.Conn(), &f.archive.Reader, replicas)
		}
		if err != nil {
			err = fmt.Errorf("restore the stream %s: %w", s.Name, err)
			break
		}
		restored = append(restored, s.Name)
	}
	for i := 0; i < len(restored) && err == nil; i++ {
		if err = awaitReplicas(ctx, js, restored[i], replicas); err != nil {
			err = fmt.Errorf("restore the stream %s: %w", restored[i], err)
		}
	}
	if err == nil {
		err = f.dropUntrusted(ctx, js)
	}
	for i := 0; i < len(restored) && err != nil; i++ {
		err = errors.Join(err, js.DeleteStream(context.WithoutCancel(ctx), restored[i]))
	}
	return err
}

// dropUntrusted takes from the bucket the keys that did not count where the
// backup was made. In a place that pins none, they would count again.
func (f *File) dropUntrusted(ctx context.Context, js jetstream.JetStream) error {
	all, err := keys(ctx, js)
	all = slices.DeleteFunc(all, func(key string) bool { return slices.Contains(f.Keys, key) })
	if err != nil || len(all) == 0 {
		return err
	}
	bucket, err := js.KeyValue(ctx, events.KeyBucket)
	for i := 0; i < len(all) && err == nil; i++ {
		err = bucket.Purge(ctx, all[i])
	}
	return err
}

// vacant allows what services write merely by starting, which they write again.
func vacant(there map[string]*jetstream.StreamInfo) error {
	const remedy = "a restore replaces nothing, so point TENDON_STATE at a new folder, or TENDON_NATS_URL at an empty account"
	if there[logStream].State.LastSeq > 0 {
		return errors.New("there is a log here already; " + remedy)
	}
	for name, info := range there {
		if info.State.Msgs > 0 && name != "KV_"+events.CatalogBucket && name != "KV_"+events.KeyBucket {
			return fmt.Errorf("the stream %s here is not empty; %s", name, remedy)
		}
	}
	return nil
}

// unattended refuses while a service runs, which would make streams of its own meanwhile.
func unattended(nc *nats.Conn) error {
	answers, err := nc.SubscribeSync(nc.NewInbox())
	if err != nil {
		return err
	}
	defer func() { _ = answers.Unsubscribe() }()
	if err := nc.PublishRequest("$SRV.PING", answers.Subject, nil); err != nil {
		return err
	}
	for {
		m, err := answers.NextMsg(time.Second)
		if err != nil {
			return nil //nolint:nilerr // nobody else answers
		}
		var service struct{ Name string }
		if json.Unmarshal(m.Data, &service) == nil && strings.HasPrefix(service.Name, presence.Name("")) {
			return fmt.Errorf("the service %s is running here; stop Tendon's services, restore, and start them again", service.Name)
		}
	}
}

// fits checks the backup against the configuration, and against a log as this Tendon makes them.
func (f *File) fits(cfg *config.Config, log *jetstream.StreamInfo) error {
	known, _ := strconv.Atoi(log.Config.Metadata[formatKey]) // the journal has opened it
	for _, s := range f.Streams {
		var metadata map[string]string
		_ = json.Unmarshal(s.Config["metadata"], &metadata) // with none, it has no format
		if found, err := strconv.Atoi(metadata[formatKey]); err != nil || found > known {
			return fmt.Errorf("the backup's stream %s is in format %q and this Tendon reads up to %d; upgrade Tendon", s.Name, metadata[formatKey], known)
		}
	}
	for _, r := range f.Roots {
		w, ok := cfg.Workspaces[r.Workspace]
		if !ok || (w.Users == "") != (r.Folder == "") || r.Folder != "" && !filepath.IsLocal(r.Folder) {
			return fmt.Errorf("the backup has a workspace %q that this configuration lacks, or divides among users differently; restore with its tendon.yaml", r.Workspace)
		}
	}
	pinned := dial.PinnedKeys(cfg.Getenv)
	for _, key := range f.Keys {
		if len(pinned) > 0 && !slices.Contains(pinned, key) {
			return fmt.Errorf("the backup's decisions would not count here; add %s to TENDON_APPROVAL_KEYS, for every service", key)
		}
	}
	return nil
}
