// Package memcached writes strings to one or more memcached servers, over the text protocol.
package memcached

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/zeebo/xxh3"

	"hiveport/internal/fault"
	"hiveport/internal/target"
)

// Target implements target.Target.
type Target struct {
	config target.Config
	ring   ring
	blind  bool // set by Connect: stats is not answered, as behind a proxy
}

// New checks config and returns its target.
func New(config target.Config) (*Target, error) {
	if config.Shape != target.String && config.Shape != target.JSON {
		return nil, fault.Usage.Errorf("memcached holds only strings: use --as string or --as json")
	}
	if config.Address.Path != "" || len(config.Address.Query) > 0 {
		return nil, fault.Usage.Errorf("nothing may follow the servers in a memcache:// URL")
	}
	if prefix := config.Prefix; prefix != "" && keyProblem([]byte(prefix)) != "" {
		return nil, fault.Usage.Errorf("--prefix %q: %s", prefix, keyProblem([]byte(prefix)))
	}
	return &Target{config: config, ring: newRing(config.Address.Hosts)}, nil
}

// Rank mixes the servers' keys, so that every batch keeps them all busy.
func (t *Target) Rank(key []byte) uint64 { return xxh3.Hash(key) }

// Describe implements target.Target.
func (t *Target) Describe(row *target.Row) []string {
	if problem := t.problem(row); problem != "" {
		return []string{fmt.Sprintf("# %s is rejected: %s", target.Quote(row.Key), problem)}
	}
	command, value, _ := strings.Cut(string(t.appendCommand(nil, row, verbFor(row))), "\r\n")
	if value != "" {
		command += " " + target.Quote([]byte(strings.TrimSuffix(value, "\r\n")))
	}
	return []string{command}
}

// Connect implements target.Target.
func (t *Target) Connect(ctx context.Context) error {
	t.blind = false
	_, err := t.Inspect(ctx)
	if !target.HungUp(err) {
		return err
	}
	// A proxy hangs up on stats but answers a get.
	t.blind = true
	if _, blindErr := t.Inspect(ctx); blindErr != nil {
		return err
	}
	t.blind = false
	_, err = t.Inspect(ctx) // unless the first failure was chance
	if t.blind = target.HungUp(err); t.blind {
		return nil
	}
	return err
}

// Inspect implements target.Target. The servers count as one node, since their keys are mixed.
func (t *Target) Inspect(ctx context.Context) (*target.Layout, error) {
	servers := t.config.Address.Hosts
	node := strings.Join(servers, ",")
	layout := &target.Layout{
		Shards: []target.Shard{{Node: node}}, Servers: slices.Clone(servers), Room: map[string]int64{}, Blind: t.blind,
		KeyCost: 48, // an item's header
	}
	for _, address := range servers {
		s, err := t.open(ctx, address)
		if err != nil {
			return nil, err
		}
		var settings map[string]string
		if !t.blind {
			settings, err = s.ask("stats settings")
		}
		if s.Close(); err != nil {
			return nil, err
		}
		layout.Stamps = append(layout.Stamps, s.stamp)
		layout.Evictions, layout.Trip = layout.Evictions+number(s.stats["evictions"]), max(layout.Trip, s.trip)
		if settings["evictions"] == "on" {
			layout.Room[node] += number(s.stats["limit_maxbytes"])
		}
	}
	return layout, nil
}

// session is a connection that has logged in.
type session struct {
	*target.Conn
	stats map[string]string
	stamp string
	trip  time.Duration // of the last ask
}

func (t *Target) open(ctx context.Context, address string) (*session, error) {
	conn, err := target.Dial(ctx, address, t.config.TLS)
	if err != nil {
		return nil, err
	}
	s := &session{Conn: conn}
	if given := t.config.Address; given.Password != "" {
		err = s.logIn(given.User + " " + given.Password)
	}
	if err == nil && t.blind {
		_, err = s.ask(pingCommand)
	} else if err == nil {
		s.stats, err = s.ask("stats")
	}
	if err != nil {
		s.Close()
		return nil, err
	}
	started := number(s.stats["time"]) - number(s.stats["uptime"])
	s.stamp = fmt.Sprintf("%s %s %d", address, s.stats["pid"], started)
	return s, nil
}

// pingCommand is answered by servers and proxies alike.
const pingCommand = "get hiveport-probe"

// logIn sends credentials in the way of memcached's --auth-file, as the value of a set. A server without that
// option would store them, so they go only to one that has refused a command.
func (s *session) logIn(credentials string) error {
	if _, err := s.ask(pingCommand); err == nil || fault.KindOf(err) == fault.Temporary {
		return err
	}
	if err := s.Send(fmt.Appendf(nil, "set auth 0 -1 %d\r\n%s\r\n", len(credentials), credentials)); err != nil {
		return err
	}
	line, err := s.Line()
	if err == nil && string(line) != "STORED" {
		err = fault.Other.Errorf("%s refused the user name or the password", s.Address)
	}
	return err
}

// ask sends a command whose reply ends in END, and returns the STAT lines in it.
func (s *session) ask(command string) (map[string]string, error) {
	defer func(start time.Time) { s.trip = time.Since(start) }(time.Now())
	if err := s.Send([]byte(command + "\r\n")); err != nil {
		return nil, err
	}
	stats := map[string]string{}
	for {
		line, err := s.Line()
		if err != nil {
			return nil, err
		}
		switch words := strings.SplitN(string(line), " ", 3); {
		case words[0] == "END":
			return stats, nil
		case words[0] == "STAT" && len(words) == 3:
			stats[words[1]] = words[2]
		default:
			return nil, s.refusal(line)
		}
	}
}

// refusal turns a reply that settles no row into an error.
func (s *session) refusal(line []byte) error {
	switch text := string(line); {
	case strings.HasPrefix(text, "SERVER_ERROR out of memory"):
		return fault.Temporary.Errorf("%w: %s: %s", target.ErrFull, s.Address, text)
	case strings.HasPrefix(text, "SERVER_ERROR"), strings.HasPrefix(text, "ERROR Too many open connections"):
		return fault.Temporary.Errorf("%s: %s", s.Address, text)
	case strings.HasPrefix(text, "CLIENT_ERROR unauthenticated"):
		return fault.Other.Errorf("%s needs a user and a password: give them in the URL, "+
			"or the password in HIVEPORT_MEMCACHE_PASSWORD or with --password-file", s.Address)
	default:
		return s.Garbled(line)
	}
}

func number(text string) int64 {
	n, _ := strconv.ParseInt(text, 10, 64) // zero if absent
	return n
}
