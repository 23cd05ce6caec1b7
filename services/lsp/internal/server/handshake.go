package server

import (
	"context"
	_ "embed"
	"encoding/json"
	"fmt"
	"maps"
	"path/filepath"

	"github.com/tendonhq/tendon/services/lsp/internal/protocol"
)

//go:embed capabilities.json
var capabilities json.RawMessage

func (s *Server) initialize(ctx context.Context) error {
	var answer struct{ Capabilities map[string]json.RawMessage }
	err := s.Call(ctx, "initialize", protocol.Object{
		"processId":  nil, // a server exits if it cannot see that process, and in a sandbox it cannot
		"clientInfo": protocol.Object{"name": "Tendon"}, "capabilities": capabilities, "initializationOptions": s.Init,
		"rootUri": protocol.URI(s.Root), "workspaceFolders": s.folders(),
	}, &answer)
	if err != nil {
		return err
	}
	s.mu.Lock()
	maps.Copy(s.capabilities, answer.Capabilities)
	s.mu.Unlock()
	s.notify("initialized", protocol.Object{})
	return nil
}

func (s *Server) folders() []protocol.Object {
	return []protocol.Object{{"uri": protocol.URI(s.Root), "name": filepath.Base(s.Root)}}
}

// Loaded waits until the server's answers can be trusted.
func (s *Server) Loaded(ctx context.Context) error {
	ctx, cancel := context.WithTimeoutCause(ctx, s.Timeout, fmt.Errorf("%s is still loading the project after %s: try again later", s.Name, s.Timeout))
	defer cancel()
	return s.await(ctx, func() bool { return !s.loading })
}

// Provides reports whether the server has a capability, such as "definition".
func (s *Server) Provides(what string) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.provides(what)
}

func (s *Server) provides(what string) bool {
	value := string(s.capabilities[what+"Provider"])
	return value != "" && value != "false" && value != "null"
}

// maxWatched is how many patterns of files a server may ask to hear of.
const maxWatched = 1000
