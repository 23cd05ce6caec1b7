package doctor

import (
	"context"
	"fmt"
	"net"
	"net/url"
	"time"
)

func (e exam) checkModels(ctx context.Context) (found []Finding) {
	if !e.HasModel("") {
		found = append(found, Finding{"model", Lacking, "none is configured, so run and chat cannot work here",
			"Set OPENAI_API_KEY, ANTHROPIC_API_KEY or TENDON_MODEL=ollama/qwen3."})
	}
	for _, name := range names(e.Models) {
		m := e.Models[name]
		f := Finding{"model", Healthy, fmt.Sprintf("%s: %s/%s", name, m.Provider, m.Name), ""}
		server, err := url.Parse(m.BaseURL)
		if err == nil && server.Host != "" {
			f.Detail += " at " + server.Host
		}
		switch local := err == nil && (server.Hostname() == "localhost" || net.ParseIP(server.Hostname()).IsLoopback()); {
		case local && server.Port() != "" && !listens(ctx, server.Host):
			f = Finding{f.Check, Lacking, f.Detail + ", where nothing listens", "Start that server, or change the address."}
		case !local && m.APIKey == "" && m.Provider != "ollama":
			f = Finding{f.Check, Lacking, f.Detail + ", with no key", "If the server needs one, set api_key or the provider's usual variable."}
		case !local:
			f.Detail += " (not contacted)"
		}
		found = append(found, f)
	}
	return found
}

func listens(ctx context.Context, address string) bool {
	conn, err := (&net.Dialer{Timeout: time.Second}).DialContext(ctx, "tcp", address)
	return err == nil && conn.Close() == nil
}
