// Package redis writes to Redis, Valkey and Tair: a cluster, a single server, one found through Sentinel, or a proxy.
package redis

import (
	"context"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"

	"github.com/zeebo/xxh3"
	"golang.org/x/sync/errgroup"

	"hiveport/internal/fault"
	"hiveport/internal/target"
)

// Target implements target.Target.
type Target struct {
	config target.Config
	verbs  verbs
	sums   *checksums
	tair   bool

	// Connect sets these.
	can        abilities
	masterName string // not empty if the addresses in seeds are sentinels'

	restoreRefused atomic.Bool
	owners         [slots]atomic.Pointer[node]
	stale          atomic.Bool // owners may be out of date
	refreshing     sync.Mutex

	mu    sync.Mutex
	nodes map[string]*node
	seeds []string // whom to ask for the owners, the likeliest to answer first
}

// New checks config and returns its target.
func New(config target.Config) (*Target, error) {
	address := config.Address
	t := &Target{
		config: config, verbs: verbsFor(config.Shape), sums: newChecksums(),
		tair:  address.Scheme == "tair" || address.Scheme == "tairs",
		nodes: map[string]*node{}, seeds: slices.Clone(address.Hosts),
		can: abilities{multi: true, expireAt: true},
	}
	if _, err := strconv.ParseUint(address.Path, 10, 31); err != nil && address.Path != "" {
		return nil, fault.Usage.Errorf("only a database number may follow the port, as in %s://HOST:PORT/2", address.Scheme)
	}
	for name := range address.Query {
		if name != "master" {
			return nil, fault.Usage.Errorf("the only parameter of a %s:// URL is master=NAME, for Sentinel", address.Scheme)
		}
	}
	if config.Shape.Versioned() && !t.tair {
		return nil, fault.Usage.Errorf("--as %s needs a tair:// target", config.Shape)
	}
	if config.Shape == target.ExHash && config.Replace {
		return nil, fault.Usage.Errorf("--replace does not go with --as exhash, whose fields each have their own version")
	}
	return t, nil
}

// Rank puts the slot first, so that a master's keys lie together and strings can share an MSET.
func (t *Target) Rank(key []byte) uint64 {
	return t.sums.slot(key)<<(64-slotBits) | xxh3.Hash(key)>>slotBits
}

func slotOf(row *target.Row) uint64 { return row.Rank >> (64 - slotBits) }

// Inspect implements target.Target.
func (t *Target) Inspect(ctx context.Context) (*target.Layout, error) {
	t.refreshing.Lock()
	err := t.refresh(ctx)
	t.refreshing.Unlock()
	if err != nil {
		return nil, err
	}
	layout := &target.Layout{Servers: slices.Clone(t.config.Address.Hosts), Room: map[string]int64{}, Blind: !t.can.info}
	var masters []string
	for slot := range uint64(slots) {
		address := t.owners[slot].Load().address
		if slot == 0 || address != layout.Shards[len(layout.Shards)-1].Node {
			layout.Shards = append(layout.Shards, target.Shard{From: slot << (64 - slotBits), Node: address})
			masters = append(masters, address)
		}
	}
	slices.Sort(masters)
	var group errgroup.Group
	var adding sync.Mutex
	for _, address := range slices.Compact(masters) {
		group.Go(func() error {
			s, err := t.openMaster(ctx, address)
			if err != nil {
				t.suspect(address)
				return err
			}
			defer s.Close()
			if s.info["role"] == "slave" && (t.can.cluster || t.masterName != "") {
				return fault.Temporary.Errorf("%s is no longer a master", address)
			}
			adding.Lock()
			defer adding.Unlock()
			layout.Servers, layout.Stamps = append(layout.Servers, address), append(layout.Stamps, s.stamp())
			layout.Evictions, layout.Trip = layout.Evictions+s.info.number("evicted_keys"), max(layout.Trip, s.trip)
			if room := s.info.number("maxmemory"); room > 0 && s.info["maxmemory_policy"] != "noeviction" {
				layout.Room[address] = max(room-s.info.number("used_memory_startup"), 0)
				if cost := t.keyCost(s.info); layout.KeyCost == 0 || cost < layout.KeyCost {
					layout.KeyCost = cost
				}
			}
			return nil
		})
	}
	return layout, group.Wait()
}

// keyCost errs on the low side, so that no load that fits is refused.
func (t *Target) keyCost(server info) int64 {
	const object, tableSlot, tableEntry = 16, 8, 24
	perTable := int64(tableSlot)
	if server.major() < 8 && server["valkey_version"] == "" { // later ones keep the key in the object
		perTable += tableEntry
	}
	cost := object + perTable
	if t.config.TTL != 0 {
		cost += perTable
	}
	if t.config.Shape.Merges() || t.config.Shape == target.List {
		cost += listpackFrame
	}
	return cost
}
