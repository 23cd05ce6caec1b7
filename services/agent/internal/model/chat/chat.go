// Package chat speaks Chat Completions: to OpenAI, to Azure, and to the many
// servers that follow OpenAI more or less closely.
package chat

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"net/url"
	"strings"

	"github.com/openai/openai-go/v3"
	"github.com/openai/openai-go/v3/option"

	"github.com/tendonhq/tendon/internal/config"
	"github.com/tendonhq/tendon/services/agent/internal/model"
	"github.com/tendonhq/tendon/services/agent/internal/model/chat/assembly"
	"github.com/tendonhq/tendon/services/agent/internal/model/wire"
)

const (
	makerURL = "https://api.openai.com/v1"
	// azureVersion is for a deployment URL that names none.
	azureVersion = "2024-10-21"
)

// OpenAI returns a model of OpenAI's, or of any server like it.
func OpenAI(cfg config.Model) (model.Model, error) {
	e, err := wire.NewEndpoint(cfg, makerURL)
	if err != nil {
		return nil, err
	}
	e.Path = strings.TrimSuffix(e.Path, "/chat/completions")
	// OpenAI's reasoning models refuse the old key, and many other servers
	// ignore the new one.
	limit := "max_tokens"
	if strings.HasSuffix(e.Origin, ".openai.com") || hasPrefix(cfg.Name, "gpt-5", "gpt-6", "o1", "o3", "o4") {
		limit = "max_completion_tokens"
	}
	return newClient(cfg, e, settings(cfg, cfg.Name, limit), option.WithAPIKey(e.Key)), nil
}

// Azure returns a model on Azure. It uses the v1 API unless a dated API version,
// or the address, asks for a deployment URL.
func Azure(cfg config.Model) (model.Model, error) {
	if cfg.BaseURL == "" {
		return nil, errors.New("azure needs a base_url, such as https://RESOURCE.openai.azure.com")
	}
	e, err := wire.NewEndpoint(cfg, "")
	if err != nil {
		return nil, err
	}
	deployment := cmp.Or(cfg.Deployment, cfg.Name)
	version := cmp.Or(e.Query.Get("api-version"), cfg.APIVersion)
	dated := strings.HasPrefix(version, "20")
	switch e.Path = strings.TrimSuffix(e.Path, "/chat/completions"); {
	case strings.Contains(e.Path, "/deployments/"):
		version = cmp.Or(version, azureVersion)
	case strings.HasSuffix(e.Path, "/v1"):
		if dated {
			version = "" // v1 refuses those
		}
	case dated:
		e.Path = strings.TrimSuffix(e.Path, "/openai") + "/openai/deployments/" + url.PathEscape(deployment)
	default:
		e.Path = strings.TrimSuffix(e.Path, "/openai") + "/openai/v1"
	}
	e.Query.Del("api-version")
	if version != "" {
		e.Query.Set("api-version", version)
	}
	// The SDK's azure package would bring all of Azure's core for this header.
	var auth []option.RequestOption
	if e.Key != "" {
		auth = append(auth, option.WithHeader("Api-Key", e.Key))
	}
	return newClient(cfg, e, settings(cfg, deployment, "max_completion_tokens"), auth...), nil
}

func settings(cfg config.Model, name, limitKey string) wire.Object {
	o := wire.Object{}.Text("model", name).Raw("stream", "true").Raw("stream_options", `{"include_usage":true}`)
	if cfg.MaxOutputTokens > 0 {
		o = o.Int(limitKey, cfg.MaxOutputTokens)
	}
	return o.Float("temperature", cfg.Temperature)
}

type dialect struct {
	sdk      openai.Client
	name     string
	settings wire.Object
}

func newClient(cfg config.Model, e wire.Endpoint, settings wire.Object, opts ...option.RequestOption) *wire.Client {
	opts = append(opts, option.WithBaseURL(e.Origin+e.Path+"/"), option.WithHTTPClient(wire.HTTP), option.WithMaxRetries(0))
	opts = append(opts, wire.Options(e, option.WithHeader, option.WithQuery)...)
	// Not NewClient, which takes keys and addresses from the environment.
	return wire.New(cfg, e, &dialect{sdk: openai.Client{Options: opts}, name: cfg.Name, settings: settings})
}

func (d *dialect) Post(ctx context.Context, body wire.Body) (res *http.Response, err error) {
	err = d.sdk.Post(ctx, "chat/completions", nil, &res, option.WithMiddleware(body.Send))
	return res, err
}

func (*dialect) Read(res *http.Response, draft *wire.Draft) error { return assembly.Read(res, draft) }

func hasPrefix(s string, prefixes ...string) bool {
	for _, prefix := range prefixes {
		if strings.HasPrefix(s, prefix) {
			return true
		}
	}
	return false
}
