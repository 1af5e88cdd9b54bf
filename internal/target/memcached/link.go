package memcached

import (
	"bytes"
	"context"
	"slices"
	"strconv"
	"sync"
	"time"

	"hiveport/internal/target"
)

type link struct {
	ctx    context.Context
	target *Target
	pipes  []pipe // one for each server
	stamps []string
}

type pipe struct {
	address string
	session *session // nil until it is needed, and after it breaks
	out     []byte
	calls   []call
	again   []call // for the next round
	err     error
}

type call struct {
	verb   string
	row    *target.Row
	result *target.Result
}

// Link implements target.Target.
func (t *Target) Link(ctx context.Context) target.Link {
	l := &link{ctx: ctx, target: t}
	for _, address := range t.config.Address.Hosts {
		l.pipes = append(l.pipes, pipe{address: address})
	}
	return l
}

func (l *link) Send(rows []target.Row, results []target.Result) error {
	return l.run(rows, results, verbFor)
}

func (l *link) Read(rows []target.Row, results []target.Result) error {
	return l.run(rows, results, func(*target.Row) string { return "get" })
}

func (l *link) run(rows []target.Row, results []target.Result, verb func(*target.Row) string) (err error) {
	for i := range rows {
		if problem := l.target.problem(&rows[i]); problem != "" && rows[i].Op == target.Remove {
			results[i].Outcome = target.Written // it was never stored
		} else if problem != "" {
			results[i] = target.Result{Outcome: target.Rejected, Reason: problem}
		} else {
			p := &l.pipes[0]
			if len(l.pipes) > 1 {
				p = &l.pipes[l.target.ring.server(rows[i].Key)]
			}
			p.calls = append(p.calls, call{verb(&rows[i]), &rows[i], &results[i]})
		}
	}
	var group sync.WaitGroup
	for i := range l.pipes {
		p := &l.pipes[i]
		if p.err = nil; len(p.calls) == 0 || !l.open(p) {
			continue
		}
		if !slices.Contains(l.stamps, p.session.stamp) {
			l.stamps = append(l.stamps, p.session.stamp)
		}
		group.Go(func() {
			for len(p.calls) > 0 && p.err == nil {
				l.exchange(p)
				p.calls, p.again = p.again, p.calls[:0]
			}
		})
	}
	group.Wait()
	for i := range l.pipes {
		err = target.Worse(err, l.pipes[i].err)
		l.pipes[i].calls = l.pipes[i].calls[:0]
	}
	return err
}

func (l *link) open(p *pipe) bool {
	if p.session == nil {
		p.session, p.err = l.target.open(l.ctx, p.address)
	}
	return p.session != nil
}

// exchange reads while it writes: memcached stops reading when its replies are not taken.
func (l *link) exchange(p *pipe) {
	p.out = p.out[:0]
	for _, c := range p.calls {
		p.out = l.target.appendCommand(p.out, c.row, c.verb)
	}
	sent := make(chan error, 1)
	go func() { sent <- p.session.Send(p.out) }()
	var err error
	for i := 0; i < len(p.calls) && err == nil; i++ {
		err = p.receive(p.calls[i])
	}
	if err != nil {
		p.session.Close() // which ends the write
	}
	if err = target.Worse(err, <-sent); err != nil {
		p.session.Close()
		p.session, p.err = nil, target.Worse(p.err, err)
	}
}

// receive reads the reply to a call. Its error means that the connection is no more use.
func (p *pipe) receive(c call) error {
	line, err := p.session.Line()
	if err != nil {
		return err
	}
	switch {
	case c.verb == "set" && string(line) == "STORED",
		c.verb == "delete" && (string(line) == "DELETED" || string(line) == "NOT_FOUND"):
		c.result.Outcome = target.Written
	case c.verb == "touch" && string(line) == "TOUCHED":
		c.result.Outcome = target.Unchanged
	case c.verb == "touch" && string(line) == "NOT_FOUND":
		p.again = append(p.again, call{"set", c.row, c.result})
	case c.verb == "get" && string(line) == "END":
		c.result.Outcome = target.Missing
	case c.verb == "get" && bytes.HasPrefix(line, []byte("VALUE ")):
		return p.receiveValue(line, c.result)
	case bytes.HasPrefix(line, []byte("SERVER_ERROR object too large")):
		*c.result = target.Result{Outcome: target.Rejected, Reason: string(line)}
	case bytes.HasPrefix(line, []byte("SERVER_ERROR")):
		p.err = target.Worse(p.err, p.session.refusal(line))
	default:
		return p.session.refusal(line)
	}
	return nil
}

// receiveValue reads what follows "VALUE key flags size".
func (p *pipe) receiveValue(head []byte, result *target.Result) error {
	size, err := strconv.ParseUint(string(head[bytes.LastIndexByte(head, ' ')+1:]), 10, 31)
	if err != nil {
		return p.session.Garbled(head)
	}
	value, err := p.session.Body(int(size))
	if err != nil {
		return err
	}
	*result = target.Result{Outcome: target.Found, Stored: target.Items{}.Append(value)}
	_, err = p.session.Line() // END
	return err
}

// Finish has nothing to wait for: memcached has no replicas.
func (l *link) Finish() error { return nil }

func (l *link) Ping() (longest time.Duration, err error) {
	for i := range l.pipes {
		p := &l.pipes[i]
		if l.open(p) {
			_, p.err = p.session.ask(pingCommand)
			if longest = max(longest, p.session.trip); p.err != nil {
				p.session.Close()
				p.session = nil
			}
		}
		err = target.Worse(err, p.err)
	}
	return longest, err
}

func (l *link) Stamps() []string { return l.stamps }

func (l *link) Close() {
	for _, p := range l.pipes {
		if p.session != nil {
			p.session.Close()
		}
	}
}
