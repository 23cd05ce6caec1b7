package config

import (
	"net/netip"
	"net/url"
	"strings"
)

const notWebURL = "it must be a URL that starts with http:// or https://"

func isWebURL(address string) bool {
	u, err := url.Parse(address)
	return err == nil && u.Host != "" && (u.Scheme == "http" || u.Scheme == "https")
}

func onThisMachine(host string) bool {
	address, _ := netip.ParseAddr(host) // a name is no loopback address
	return host == "localhost" || address.IsLoopback()
}

// redacted shows where a URL leads, without the parts that may hold a key.
func redacted(address string) string {
	u, err := url.Parse(address)
	switch {
	case err == nil && u.Host != "":
		return u.Scheme + "://" + u.Host
	case strings.ContainsAny(address, "@?"):
		return "an address with credentials"
	default:
		return address
	}
}
