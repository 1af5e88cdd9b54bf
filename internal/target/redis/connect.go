package redis

import (
	"context"
	"net"
	"slices"
	"strings"

	"hiveport/internal/fault"
	"hiveport/internal/target"
)

// abilities are the commands, beyond the plainest, that the servers allow and this push has a use for.
type abilities struct {
	info     bool
	cluster  bool // CLUSTER SLOTS
	config   bool // CONFIG GET, without which RESTORE is not used
	multi    bool // else a script replaces a value
	mset     bool
	expireAt bool // SET with PXAT
}

// Connect implements target.Target.
func (t *Target) Connect(ctx context.Context) (err error) {
	for _, address := range t.config.Address.Hosts {
		if err = t.connectThrough(ctx, address); fault.KindOf(err) != fault.Temporary {
			break
		}
	}
	return err
}

func (t *Target) connectThrough(ctx context.Context, address string) error {
	sentinel, err := t.openSentinel(ctx, address)
	switch {
	case err != nil && !target.HungUp(err):
		return err
	case sentinel != nil:
		defer sentinel.Close()
		if err := t.meetSentinel(sentinel); err != nil {
			return err
		}
		if address, err = t.askSentinel(sentinel); err != nil {
			return err
		}
	case t.config.Address.Query.Has("master"):
		return fault.Other.Errorf("%s does not answer as a sentinel; if it has a password of its own, "+
			"put that in HIVEPORT_SENTINEL_PASSWORD", address)
	}
	t.assign(0, slots-1, address)
	return t.findAbilities(ctx, address)
}

// meetSentinel settles which master is meant, and learns of the other sentinels.
func (t *Target) meetSentinel(s *session) error {
	masters, err := s.must("SENTINEL", "MASTERS")
	if err != nil {
		return err
	}
	var names []string
	for _, master := range masters.parts {
		names = append(names, master.table()["name"])
	}
	if t.masterName = t.config.Address.Query.Get("master"); t.masterName == "" && len(names) == 1 {
		t.masterName = names[0]
	}
	if !slices.Contains(names, t.masterName) {
		return fault.Usage.Errorf("the sentinel %s watches the masters %q: choose one with ?master=NAME", s.Address, names)
	}
	others, err := s.do("SENTINEL", "SENTINELS", t.masterName)
	for _, other := range others.parts {
		fields := other.table()
		t.addSeed(net.JoinHostPort(fields["ip"], fields["port"]))
	}
	return err
}

func (t *Target) findAbilities(ctx context.Context, address string) error {
	p := prober{ctx: ctx, target: t, address: address}
	defer p.close()
	answer, hasInfo := p.try("INFO")
	about, shape := parseInfo(answer.text), t.config.Shape
	can := abilities{info: hasInfo, mset: hasInfo || p.hangUps == 0}
	can.expireAt = about.major() >= 7
	if t.masterName == "" && (!hasInfo || t.tair || about["cluster_enabled"] == "1" || about.mode() == "cluster") {
		answer, can.cluster = p.try("CLUSTER", "SLOTS")
		if can.cluster && t.tair && isProxy(answer) {
			// What INFO says there is about any one of the shards behind it.
			can.cluster, can.info = false, false
		}
	}
	if hasInfo && !can.cluster && !t.tair && t.masterName == "" && len(t.config.Address.Hosts) > 1 && p.err == nil {
		return fault.Usage.Errorf("%s is a single server, so the target must name it alone: keys are not spread over a list", address)
	}
	if shape == target.Hash && !t.tair && !t.config.NoRestore {
		_, can.config = p.try("CONFIG", "GET", "notify-keyspace-events")
	}
	if shape == target.List || shape.Merges() && t.config.Replace {
		_, can.multi = p.try("MULTI")
		p.close() // which discards it
		if !can.multi {
			if _, scripts := p.try("EVAL", "return 1", "1", t.config.Prefix+"probe"); !scripts && p.err == nil {
				return fault.Other.Errorf("%s allows neither MULTI nor EVAL, so a %s cannot be replaced safely", address, shape)
			}
		}
	}
	t.can = can
	return p.err
}

// isProxy reports whether an answer to CLUSTER SLOTS names just one address.
func isProxy(answer reply) bool {
	addresses := map[string]bool{}
	for _, span := range answer.parts {
		for _, member := range span.parts[min(2, len(span.parts)):] {
			addresses[memberAddress(member, "")] = true
		}
	}
	return len(addresses) == 1
}

// prober tries commands on a connection that it can lose: proxies hang up on those that they do not know.
type prober struct {
	ctx     context.Context
	target  *Target
	address string
	session *session
	hangUps int
	err     error // the first that says nothing about a command
}

func (p *prober) try(words ...string) (answer reply, allowed bool) {
	const tries = 3 // so that a connection cut by chance is not taken for a refusal
	for range tries {
		if p.reopen(); p.err != nil {
			break
		}
		answer, err := p.session.do(words...)
		if target.HungUp(err) {
			p.hangUps++
			p.close()
			continue
		}
		text := answer.refusal()
		if p.err = err; classify(text) == passing {
			p.err = refusalError(p.address, text)
		}
		return answer, p.err == nil && (text == "" || classify(text) == moved)
	}
	return reply{}, false
}

func (p *prober) reopen() {
	if p.session != nil || p.err != nil {
		return
	}
	if p.session, p.err = p.target.open(p.ctx, p.address); p.err != nil {
		return
	}
	answer, err := p.session.do("PING")
	if text := answer.refusal(); text != "" && !strings.HasPrefix(text, "NOPERM") {
		err = refusalError(p.address, text)
	} else if target.HungUp(err) && p.target.config.TLS == nil {
		err = fault.Temporary.Errorf("%w; if the server expects TLS, use rediss://", err)
	}
	p.err = err
}

func (p *prober) close() {
	if p.session != nil {
		p.session.Close()
		p.session = nil
	}
}
