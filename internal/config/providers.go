package config

import (
	"cmp"
	"net"
	"strings"
)

// A provider's usual variables, and what holds without them.
type provider struct {
	keyVar, urlVar string
	url, model     string
}

var providers = map[string]provider{
	"openai":    {"OPENAI_API_KEY", "OPENAI_BASE_URL", "https://api.openai.com/v1", "gpt-5-mini"},
	"anthropic": {"ANTHROPIC_API_KEY", "ANTHROPIC_BASE_URL", "https://api.anthropic.com", "claude-sonnet-5-5"},
	"azure":     {"AZURE_OPENAI_API_KEY", "AZURE_OPENAI_ENDPOINT", "", "gpt-5-mini"},
	"ollama":    {"OLLAMA_API_KEY", "OLLAMA_HOST", "http://127.0.0.1:11434", "qwen3"},
}

func isAddressVariable(name string) bool {
	for _, p := range providers {
		if p.urlVar == name {
			return true
		}
	}
	return false
}

// detectProvider returns the first provider that the variables are enough for.
// Those of the process come before those of .env.
func (l *loader) detectProvider() string {
	for _, get := range []func(string) string{l.env.own, func(name string) string { return l.getenv(name) }} {
		switch {
		case get("OPENAI_API_KEY") != "" || get("OPENAI_BASE_URL") != "":
			return "openai"
		case get("ANTHROPIC_API_KEY") != "":
			return "anthropic"
		case get("AZURE_OPENAI_ENDPOINT") != "":
			return "azure"
		case get("OLLAMA_HOST") != "":
			return "ollama"
		}
	}
	return ""
}

// providerOf returns the provider that a model names, or else the one that it implies.
func (l *loader) providerOf(m Model) string {
	switch {
	case m.Provider != "":
		return m.Provider
	case m.BaseURL != "":
		return "openai"
	}
	return cmp.Or(l.detectProvider(), "openai")
}

// complete fills in what a model leaves to its provider. A missing key is left
// for the first request to report, since most commands need no model.
func (l *loader) complete(m Model, k key) Model {
	m.Provider = l.providerOf(m)
	p := providers[m.Provider]
	if m.APIKey == "" {
		m.APIKey = l.getenv(p.keyVar)
	}
	m.APIKey = strings.TrimSpace(m.APIKey)

	fromFile := m.BaseURL != ""
	if !fromFile {
		m.BaseURL = cmp.Or(l.getenv(p.urlVar), p.url)
	}
	switch m.Provider {
	case "ollama":
		m.BaseURL = ollamaURL(m.BaseURL)
	case "azure":
		m.APIVersion = cmp.Or(m.APIVersion, l.getenv("AZURE_OPENAI_API_VERSION", "OPENAI_API_VERSION"))
		if m.Name == "" {
			m.Deployment = cmp.Or(m.Deployment, l.getenv("AZURE_OPENAI_DEPLOYMENT", "AZURE_OPENAI_DEPLOYMENT_NAME"))
			m.Name = m.Deployment
		}
	}
	m.Name = cmp.Or(m.Name, p.model)

	switch {
	case isWebURL(m.BaseURL):
	case fromFile:
		l.fail(k.sub("base_url"), notWebURL)
	case m.BaseURL == "":
		l.failVariable(p.urlVar, "it is not set, and provider %s needs it or a base_url", m.Provider)
	default:
		l.failVariable(p.urlVar, notWebURL)
	}
	return m
}

// ollamaURL reads a host as Ollama does: the scheme and the port are optional.
// The variable also tells the server where to listen, hence 0.0.0.0.
func ollamaURL(text string) string {
	if strings.Contains(text, "://") {
		return text
	}
	address, path, hasPath := strings.Cut(text, "/")
	host, port, err := net.SplitHostPort(address)
	if err != nil {
		host, port = strings.Trim(address, "[]"), "11434"
	}
	if host == "" || net.ParseIP(host).IsUnspecified() {
		host = "127.0.0.1"
	}
	if hasPath {
		path = "/" + path
	}
	return "http://" + net.JoinHostPort(host, port) + path
}
