package studio

import (
	"net"
	"strconv"
)

// homeAddresses are this machine's own on private IPv4 networks.
func homeAddresses() (found []net.IP) {
	all, _ := net.InterfaceAddrs() // without them, the link on loopback still works
	for _, address := range all {
		if n, ok := address.(*net.IPNet); ok && n.IP.To4() != nil && n.IP.IsPrivate() {
			found = append(found, n.IP)
		}
	}
	return found
}

func urls(listening net.Addr, secure bool) (all []string) {
	at, _ := listening.(*net.TCPAddr)
	scheme, hosts := "http://", []net.IP{at.IP}
	if at.IP.IsUnspecified() {
		hosts = []net.IP{net.IPv4(127, 0, 0, 1)}
	}
	if secure {
		scheme = "https://"
	}
	// No link invites a token to cross the network in the clear.
	if secure && at.IP.IsUnspecified() {
		hosts = append(hosts, homeAddresses()...)
	}
	for _, host := range hosts {
		all = append(all, scheme+net.JoinHostPort(host.String(), strconv.Itoa(at.Port)))
	}
	return all
}
