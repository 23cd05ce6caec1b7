package main

import (
	"cmp"
	"log/slog"
	"os"
	"strings"
)

// logger follows TENDON_LOG_LEVEL and TENDON_LOG_FORMAT. A mistake in either
// is logged, and stops nothing. With neither, only a server keeps a log.
func (a *app) logger() *slog.Logger {
	if !a.serves && os.Getenv("TENDON_LOG_LEVEL") == "" && os.Getenv("TENDON_LOG_FORMAT") == "" {
		return slog.New(a.screen.Warnings())
	}
	level := slog.LevelWarn
	if a.serves {
		level = slog.LevelInfo
	}
	badLevel := level.UnmarshalText([]byte(cmp.Or(os.Getenv("TENDON_LOG_LEVEL"), level.String())))
	options := &slog.HandlerOptions{Level: level}
	log := slog.New(slog.NewTextHandler(a.screen.Err, options))
	switch format := strings.ToLower(os.Getenv("TENDON_LOG_FORMAT")); format {
	case "", "text":
	case "json":
		log = slog.New(slog.NewJSONHandler(a.screen.Err, options))
	default:
		log.Warn("TENDON_LOG_FORMAT must be text or json", "got", format)
	}
	if badLevel != nil {
		log.Warn("TENDON_LOG_LEVEL must be debug, info, warn or error", "got", os.Getenv("TENDON_LOG_LEVEL"))
	}
	return log
}
