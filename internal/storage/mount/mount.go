// Package mount finds the file system of a location.
package mount

import (
	"fmt"
	"net"
	"slices"
	"sync"

	"hiveport/internal/fault"
	"hiveport/internal/hadoop"
	"hiveport/internal/storage"
	"hiveport/internal/storage/hdfs"
	"hiveport/internal/storage/local"
	"hiveport/internal/storage/remote"
	"hiveport/internal/storage/webhdfs"
)

// Table is the file systems of one session. It is safe for concurrent use.
type Table struct {
	Config  *hadoop.Config
	Default storage.Location // where paths without a scheme are; its own path has no bearing
	Via     storage.Location // if it has a scheme, the server that carries all traffic for hdfs://

	mu       sync.Mutex
	mounted  map[string]storage.FS
	carried  storage.Location // the first hdfs:// that Via was used for
	closings []func()
}

// Qualify fills in the scheme and authority that a location with an absolute path leaves out.
func (t *Table) Qualify(location storage.Location) storage.Location {
	if location.Scheme == "" || location.Scheme == t.Default.Scheme && location.Authority == "" {
		location.Scheme, location.Authority = t.Default.Scheme, t.Default.Authority
	}
	return location
}

// Mount returns the file system of a location, the same one each time. It dials nothing.
func (t *Table) Mount(location storage.Location) (storage.FS, error) {
	location = t.Qualify(location)
	if location.IsLocal() && (location.Authority == "" || location.Authority == "localhost") {
		return local.FS{}, nil
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	name := location.Scheme + "://" + location.Authority
	if t.mounted[name] == nil {
		files, err := t.open(location)
		if err != nil {
			return nil, err
		}
		t.remember(name, files)
	}
	return t.mounted[name], nil
}

func (t *Table) remember(name string, files storage.FS) {
	if t.mounted == nil {
		t.mounted = map[string]storage.FS{}
	}
	t.mounted[name] = files
}

func (t *Table) open(location storage.Location) (storage.FS, error) {
	server := location
	if location.Scheme == "hdfs" && t.Via.Scheme != "" {
		if err := t.checkCarried(location); err != nil {
			return nil, err
		}
		server = t.Via
	}
	addresses := t.addresses(server)
	if len(addresses) == 0 {
		return nil, fault.Query.Errorf("%s is not supported: write a path, file:///path, or hdfs://, webhdfs:// or swebhdfs:// "+
			"and a host", location)
	}
	// Files can be moved between two spellings of one cluster.
	identity := fmt.Sprint(server.Scheme, addresses)
	if t.mounted[identity] != nil {
		return t.mounted[identity], nil
	}
	var once interface {
		storage.FS
		Close()
	}
	var err error
	switch server.Scheme {
	case "hdfs":
		once, err = hdfs.New(t.Config, addresses)
	case "webhdfs":
		once, err = webhdfs.New(t.Config, "http", addresses)
	default:
		once, err = webhdfs.New(t.Config, "https", addresses)
	}
	if err != nil {
		return nil, err
	}
	t.closings = append(t.closings, once.Close)
	t.remember(identity, &remote.FS{Once: once, Name: server.Scheme + "://" + server.Authority, Retry: t.Config.Retry})
	return t.mounted[identity], nil
}

func (t *Table) addresses(location storage.Location) []string {
	switch site := t.Config.Site; location.Scheme {
	case "hdfs":
		return site.NameNodes(location.Authority, "rpc", "8020")
	case "webhdfs":
		return site.NameNodes(location.Authority, "http", "9870")
	case "swebhdfs":
		return site.NameNodes(location.Authority, "https", "9871")
	}
	return nil
}

// checkCarried refuses a second cluster: the gateway would take its paths for those of the first.
func (t *Table) checkCarried(location storage.Location) error {
	if t.carried.Authority == "" || location.Authority == "" {
		t.carried.Authority += location.Authority
		t.carried.Scheme = location.Scheme
		return nil
	}
	known := t.endpoints(t.carried)
	if slices.ContainsFunc(t.endpoints(location), func(endpoint string) bool { return slices.Contains(known, endpoint) }) {
		return nil
	}
	return fault.Query.Errorf("--hdfs-via leads to one cluster, but both hdfs://%s and hdfs://%s are used", t.carried.Authority, location.Authority)
}

// endpoints returns the addresses of a cluster's NameNodes, by name and by number.
func (t *Table) endpoints(location storage.Location) (endpoints []string) {
	for _, address := range t.addresses(location) {
		host, port, _ := net.SplitHostPort(address)
		numbers, _ := net.LookupHost(host) // from outside the cluster only the name is known
		for _, name := range append(numbers, host) {
			endpoints = append(endpoints, net.JoinHostPort(name, port))
		}
	}
	return endpoints
}

// Close hangs up on all servers.
func (t *Table) Close() {
	for _, closing := range t.closings {
		closing()
	}
}
