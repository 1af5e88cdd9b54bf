package cluster

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"net"
	"path"
	"strings"

	"hiveport/internal/fault"
	"hiveport/internal/hadoop/zookeeper"
)

// servers returns an address for each server, in the order in which to try them.
func (a *Address) servers(ctx context.Context) (servers []*Address, err error) {
	if !a.is("serviceDiscoveryMode", "zooKeeper") {
		for _, host := range a.hosts {
			servers = append(servers, a.at(host))
		}
		return servers, nil
	}
	if servers, err = a.discover(ctx); err != nil {
		return nil, fmt.Errorf("ZooKeeper at %s: %w", strings.Join(a.hosts, ","), err)
	}
	rand.Shuffle(len(servers), func(i, j int) { servers[i], servers[j] = servers[j], servers[i] })
	return servers, nil
}

func (a *Address) discover(ctx context.Context) (servers []*Address, err error) {
	session, err := zookeeper.Open(ctx, a.hosts)
	if err != nil {
		return nil, err
	}
	defer session.Close()
	namespace := path.Join("/", cmp.Or(a.parameters["zooKeeperNamespace"], "hiveserver2"))
	names, err := session.Children(namespace)
	if errors.Is(err, zookeeper.ErrNoNode) {
		return nil, fmt.Errorf("there is no %s: check zooKeeperNamespace in the URL", namespace)
	} else if err != nil {
		return nil, err
	}
	for _, name := range names {
		if !strings.HasPrefix(name, "serverUri=") { // such as the nodes of leader election
			continue
		}
		if data, err := session.Get(path.Join(namespace, name)); err == nil {
			servers = append(servers, a.published(string(data)))
		} else if !errors.Is(err, zookeeper.ErrNoNode) { // or else the server has just gone
			return nil, err
		}
	}
	if len(servers) == 0 {
		return nil, fault.Temporary.Errorf("no HiveServer2 is registered under %s", namespace)
	}
	return servers, nil
}

// published reads a server's node: HOST:PORT, or its settings, over which those of the URL prevail.
func (a *Address) published(data string) *Address {
	settings := pairs(data)
	if len(settings) == 0 {
		return a.at(data)
	}
	get := func(name string) string { return settings["hive.server2."+name] }
	server, port := a.at(""), get("thrift.port")
	server.suggest("transportMode", get("transport.mode"))
	if web := get("thrift.http.port"); web != "" && (port == "" || server.is("transportMode", "http")) {
		port = web
	}
	server.hosts[0] = net.JoinHostPort(get("thrift.bind.host"), port)
	server.suggest("httpPath", get("thrift.http.path"))
	server.suggest("ssl", get("use.SSL"))
	if strings.EqualFold(get("authentication"), "NOSASL") {
		server.suggest("auth", "noSasl")
	}
	// A server may take both a ticket and a password.
	if server.is("password", "") || strings.EqualFold(get("authentication"), "KERBEROS") {
		server.suggest("principal", get("authentication.kerberos.principal"))
	}
	return server
}
