package redis

import (
	"bytes"
	"context"
	"net"
	"strconv"
	"strings"
	"time"

	"hiveport/internal/fault"
	"hiveport/internal/target"
)

// session is a connection that has logged in.
type session struct {
	*target.Conn
	info   info // as it was on connecting; empty if the server will not say
	limits listpackLimits
	trip   time.Duration // of the last commands
}

// info is the answer to INFO.
type info map[string]string

func parseInfo(text []byte) info {
	fields := info{}
	for line := range strings.Lines(string(text)) {
		if name, value, ok := strings.Cut(strings.TrimSpace(line), ":"); ok {
			fields[name] = value
		}
	}
	return fields
}

func (i info) number(name string) int64 {
	n, _ := strconv.ParseInt(i[name], 10, 64) // zero if absent
	return n
}

func (i info) major() int {
	major, _, _ := strings.Cut(i["redis_version"], ".")
	n, _ := strconv.Atoi(major) // zero if absent
	return n
}

func (i info) mode() string { return i["redis_mode"] + i["server_mode"] } // the second is Valkey's

// stamp changes when the server restarts (run_id), and when it has been a replica in between (master_replid).
// The second also changes, harmlessly, when a master gains its first replica or has long been without any.
func (s *session) stamp() string {
	return s.Address + " " + s.info["run_id"] + " " + s.info["master_replid"]
}

// do runs one command. A refusal is a reply, not an error.
func (s *session) do(words ...string) (reply, error) {
	answers, err := s.doAll(words)
	return answers[0], err
}

// doAll runs commands in one round trip.
func (s *session) doAll(commands ...[]string) ([]reply, error) {
	var p pipeline
	for _, words := range commands {
		p.command(words...)
	}
	answers, start := make([]reply, len(commands)), time.Now()
	err := s.Send(p.data)
	for i := 0; i < len(answers) && err == nil; i++ {
		err = answers[i].read(s.Conn, 0)
		answers[i].text = bytes.Clone(answers[i].text)
	}
	s.trip = time.Since(start)
	return answers, err
}

// must is do for a command whose refusal is an error.
func (s *session) must(words ...string) (reply, error) {
	answer, err := s.do(words...)
	if text := answer.refusal(); err == nil && text != "" {
		err = refusalError(s.Address, text)
	}
	return answer, err
}

// dial connects without logging in.
func (t *Target) dial(ctx context.Context, address string) (*session, error) {
	config := t.config.TLS
	host, _, _ := net.SplitHostPort(address)
	given, _, _ := net.SplitHostPort(t.config.Address.Hosts[0])
	if config != nil && net.ParseIP(host) != nil && net.ParseIP(given) == nil {
		// Nodes announce IP addresses, while their certificate names the service.
		config = config.Clone()
		config.ServerName = given
	}
	conn, err := target.Dial(ctx, address, config)
	return &session{Conn: conn}, err
}

func (s *session) logIn(user, password string) error {
	words := []string{"AUTH", user, password}
	if user == "" && password == "" {
		return nil
	} else if user == "" {
		words = []string{"AUTH", password}
	}
	answer, err := s.do(words...)
	text := answer.refusal()
	switch {
	case err != nil || text == "" || containsAny(text, "without any password configured", "no password is set"):
		return err
	case classify(text) == passing:
		return refusalError(s.Address, text)
	default: // the reply is left out: one to an unknown command quotes its arguments
		return fault.Other.Errorf("%s refused the user name or the password; %s", s.Address, passwordAdvice)
	}
}

// open connects to a server that holds data, logs in and selects the database.
func (t *Target) open(ctx context.Context, address string) (*session, error) {
	s, err := t.dial(ctx, address)
	if err != nil {
		return nil, err
	}
	given := t.config.Address
	if err = s.logIn(given.User, given.Password); err == nil && strings.Trim(given.Path, "0") != "" {
		_, err = s.must("SELECT", given.Path)
	}
	if err != nil {
		s.Close()
		return nil, err
	}
	return s, nil
}

// openMaster also asks the server about itself.
func (t *Target) openMaster(ctx context.Context, address string) (*session, error) {
	s, err := t.open(ctx, address)
	if err != nil {
		return nil, err
	}
	if err := s.introduce(t.can); err != nil {
		s.Close()
		return nil, err
	}
	return s, nil
}

// introduce asks all that the server will tell, in one round trip.
func (s *session) introduce(can abilities) error {
	commands := [][]string{{"PING"}}
	if can.info {
		commands[0] = []string{"INFO"}
	}
	if can.config {
		commands = append(commands, []string{"CONFIG", "GET", "notify-keyspace-events"}, []string{"CONFIG", "GET", "hash-max-listpack-*"})
	}
	answers, err := s.doAll(commands...)
	if err != nil {
		return err
	}
	if text := answers[0].refusal(); can.info && text != "" {
		return refusalError(s.Address, text)
	}
	if s.info = parseInfo(answers[0].text); can.config {
		s.limits = listpackLimitsOf(answers[1].table(), answers[2].table())
	}
	return nil
}

// openSentinel returns nil, and no error, if the server is not a sentinel.
// Sentinels have accounts of their own, or none, so the data's credentials are only a guess.
func (t *Target) openSentinel(ctx context.Context, address string) (*session, error) {
	s, err := t.dial(ctx, address)
	if err != nil {
		return nil, err
	}
	given := t.config.Address
	if given.SentinelPassword != "" {
		given.User, given.Password = "", given.SentinelPassword
	}
	if err = s.logIn(given.User, given.Password); fault.KindOf(err) != fault.Temporary {
		var answer reply
		if answer, err = s.do("INFO"); parseInfo(answer.text).mode() == "sentinel" {
			return s, nil
		}
	}
	s.Close()
	return nil, err
}
