package handset

import (
	"context"
	"errors"
	"net"
	"net/netip"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync/atomic"
)

var errNoNameServer = errors.New("no name server is known on this phone; set TAPIR_DNS to the address of one")

// resolver asks the phone's name servers. Without cgo, Go would ask 127.0.0.1,
// for want of an /etc/resolv.conf.
func (h Handset) resolver() *net.Resolver {
	var turn atomic.Uint32
	return &net.Resolver{PreferGo: true, Dial: func(ctx context.Context, network, _ string) (net.Conn, error) {
		servers := h.nameServers(ctx) // afresh, since a phone changes networks
		err := errNoNameServer
		// A look-up that timed out dials again, and should reach another server.
		first := int(turn.Add(1) - 1)
		for i := range servers {
			var conn net.Conn
			if conn, err = new(net.Dialer).DialContext(ctx, network, servers[(first+i)%len(servers)].String()); err == nil {
				return conn, nil
			}
		}
		return nil, err
	}}
}

var (
	resolvLine  = regexp.MustCompile(`(?m)^nameserver[ \t]+(\S+)`)
	networkLine = regexp.MustCompile(`DnsAddresses: \[([^\]]*)\]`)
)

// nameServers are the user's, or Termux's, or those of the phone's networks, which only a shell may ask for.
func (h Handset) nameServers(ctx context.Context) []netip.AddrPort {
	if chosen := os.Getenv("TAPIR_DNS"); chosen != "" {
		return addresses(chosen)
	}
	conf, _ := os.ReadFile(filepath.Join(os.Getenv("PREFIX"), "/etc/resolv.conf")) // without it, the phone is asked
	if servers := listed(resolvLine, string(conf)); len(servers) > 0 {
		return servers
	}
	return listed(networkLine, h.Output(ctx, "dumpsys connectivity | grep DnsAddresses"))
}

func listed(lists *regexp.Regexp, text string) (servers []netip.AddrPort) {
	for _, m := range lists.FindAllStringSubmatch(text, -1) {
		servers = append(servers, addresses(m[1])...)
	}
	return servers
}

// addresses reads a list, in which Java writes each address after a slash.
func addresses(list string) (servers []netip.AddrPort) {
	for _, word := range strings.FieldsFunc(list, func(r rune) bool { return strings.ContainsRune(", /", r) }) {
		if server, err := netip.ParseAddrPort(word); err == nil {
			servers = append(servers, server)
		} else if addr, err := netip.ParseAddr(word); err == nil {
			servers = append(servers, netip.AddrPortFrom(addr, 53))
		}
	}
	return servers
}
