package redis

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"hiveport/internal/target"
)

const (
	// Tair's proxy allows 1,000 pending requests on a connection, and one row may add a few.
	narrowWindow = 990
	// What is encoded goes out in pieces, so that the server works while the rest is made.
	pieceBytes = 128 << 10
	mostHops   = 8 // redirections of one row, before it waits for the cluster to settle
)

// link sends rows in rounds. Each round pipelines the next step of every unsettled row to the node that owns it,
// then reads all the replies, which settle the row or name its next step.
type link struct {
	ctx    context.Context
	target *Target
	pipes  []*pipe
	stamps []string
	odds   restoreOdds
	narrow bool // the server may be a proxy, and so gets no more than narrowWindow commands in a round

	tasks   []task
	trouble error // why some tasks were left pending
}

// pipe is the connection to one node.
type pipe struct {
	node    *node
	session *session // nil until it is needed, and after it breaks
	down    bool     // it failed during this call
	wrote   bool     // on this session
	out     pipeline
	calls   []call
}

// call is the commands for one step of some neighbouring tasks. The last reply is the answer.
type call struct {
	first, tasks int
	replies      int
}

// Link implements target.Target.
func (t *Target) Link(ctx context.Context) target.Link {
	return &link{ctx: ctx, target: t, narrow: t.tair || !t.can.info}
}

func (l *link) Send(rows []target.Row, results []target.Result) error {
	return l.run(rows, results, l.target.firstStep)
}

func (l *link) Read(rows []target.Row, results []target.Result) error {
	return l.run(rows, results, func(*target.Row) step { return read })
}

func (l *link) run(rows []target.Row, results []target.Result, first func(*target.Row) step) error {
	l.target.refreshIfStale(l.ctx)
	l.trouble, l.tasks = nil, l.tasks[:0]
	for _, p := range l.pipes {
		p.down = false
	}
	for i := range rows {
		l.tasks = append(l.tasks, task{row: &rows[i], result: &results[i], step: first(&rows[i])})
	}
	for waiting := l.tasks; len(waiting) > 0; {
		queued := l.queue(waiting)
		for _, p := range l.pipes {
			l.flush(p)
		}
		for _, p := range l.pipes {
			l.check(p, l.receive(p, waiting))
			p.out.reset()
			p.calls = p.calls[:0]
		}
		// Close up the tasks that go on, so that they lie just before those not yet queued.
		next := queued
		for i := queued - 1; i >= 0; i-- {
			if waiting[i].step != over {
				next--
				waiting[next] = waiting[i]
			}
		}
		waiting = waiting[next:]
	}
	return l.trouble
}

// queue encodes the next step of the leading tasks, and returns how many it took.
func (l *link) queue(tasks []task) (queued int) {
	var p *pipe
	for queued < len(tasks) {
		t := &tasks[queued]
		owner := t.askAt
		if owner == nil {
			owner = l.target.owners[slotOf(t.row)].Load()
		}
		if p == nil || p.node != owner {
			p = l.pipe(owner)
		}
		if p.down {
			t.step = over
			queued++
			continue
		}
		before := p.out.commands
		if l.narrow && before >= narrowWindow {
			break
		}
		if t.askAt != nil {
			p.out.command("ASKING")
		}
		n := l.encode(p, tasks[queued:])
		t.askAt = nil // the next step asks the slot's owner again
		p.calls = append(p.calls, call{first: queued, tasks: n, replies: p.out.commands - before})
		if queued += n; len(p.out.data) >= pieceBytes {
			l.flush(p)
		}
	}
	return queued
}

// flush sends what has been encoded.
func (l *link) flush(p *pipe) {
	if len(p.out.data) > 0 && !p.down {
		l.check(p, p.session.Send(p.out.data))
	}
	p.out.data = p.out.data[:0]
}

func (l *link) pipe(n *node) *pipe {
	i := slices.IndexFunc(l.pipes, func(p *pipe) bool { return p.node == n })
	if i < 0 {
		i, l.pipes = len(l.pipes), append(l.pipes, &pipe{node: n})
	}
	p := l.pipes[i]
	if p.session == nil && !p.down {
		var err error
		p.session, err = l.target.openMaster(l.ctx, n.address)
		l.check(p, err)
	}
	return p
}

// check gives up a connection that has failed.
func (l *link) check(p *pipe, err error) {
	if err == nil {
		return
	}
	l.trouble = target.Worse(l.trouble, err)
	l.target.suspect(p.node.address)
	if p.session != nil {
		p.session.Close()
	}
	p.session, p.down, p.wrote = nil, true, false
	l.narrow = true // a proxy refuses a long pipeline, or stops reading while its replies are not taken
}

// receive reads a round's replies. Tasks that get none stay as they are, to be dropped by the next round.
func (l *link) receive(p *pipe, tasks []task) error {
	if p.down || len(p.calls) == 0 {
		return nil
	}
	p.session.Expect(p.out.commands * len(":1\r\n"))
	var answer reply
	for _, c := range p.calls {
		refusal := ""
		for range c.replies {
			if err := answer.read(p.session.Conn, 0); err != nil {
				return err
			}
			if refusal == "" && (answer.kind == '-' || answer.kind == '*') {
				refusal = answer.refusal()
			}
		}
		if strings.Contains(refusal, tooManyPending) { // what it refused may be an EXEC, so the connection cannot serve again
			return refusalError(p.node.address, refusal)
		} else if refusal != "" {
			l.refused(p, tasks[c.first:][:c.tasks], refusal)
			continue
		}
		if !p.wrote && tasks[c.first].step < read {
			p.wrote = true
			if stamp := p.session.stamp(); !slices.Contains(l.stamps, stamp) {
				l.stamps = append(l.stamps, stamp)
			}
		}
		for i := range c.tasks {
			l.advance(&tasks[c.first+i], &answer)
		}
	}
	return nil
}

func (l *link) Finish() error {
	l.trouble = nil
	for _, p := range l.pipes {
		if !p.wrote {
			continue
		}
		replicas := max(p.session.info.number("connected_slaves"), p.node.replicas.Load())
		if replicas == 0 {
			continue
		}
		patience := (target.Timeout - time.Second).Milliseconds()
		answer, err := p.session.do("WAIT", strconv.FormatInt(replicas, 10), strconv.FormatInt(patience, 10))
		if l.check(p, err); err == nil && answer.number < replicas {
			l.trouble = target.Worse(l.trouble, fmt.Errorf("%s: %w", p.node.address, target.ErrUnreplicated))
		}
	}
	return l.trouble
}

func (l *link) Ping() (longest time.Duration, err error) {
	l.trouble = nil
	var masters []*node
	for slot := range l.target.owners {
		if owner := l.target.owners[slot].Load(); slot == 0 || owner != masters[len(masters)-1] && !slices.Contains(masters, owner) {
			masters = append(masters, owner)
		}
	}
	for _, master := range masters {
		p := l.pipe(master)
		if p.down {
			p.down = false
			continue
		}
		_, err := p.session.do("PING")
		longest = max(longest, p.session.trip)
		l.check(p, err)
	}
	return longest, l.trouble
}

func (l *link) Stamps() []string { return l.stamps }

func (l *link) Close() {
	for _, p := range l.pipes {
		if p.session != nil {
			p.session.Close()
		}
	}
}

// refused acts on an error reply to the call for some tasks.
func (l *link) refused(p *pipe, tasks []task, text string) {
	t, address := &tasks[0], p.node.address
	switch verdict := classify(text); {
	case t.step == restore && (verdict == rejected || verdict == fatal):
		taken := containsAny(text, "BUSYKEY")
		if l.odds.note(taken); !taken && !containsAny(text, "permissions to access") {
			l.target.restoreRefused.Store(true)
		}
		t.step = writePlainly
	case len(tasks) > 1: // an MSET: let each row have its own answer
		for i := range tasks {
			tasks[i].step = writePlainly
		}
	case verdict == moved && t.hops < mostHops:
		t.hops++
		l.target.owners[slotOf(t.row)].Store(l.target.redirection(text, address))
		l.target.stale.Store(true)
	case verdict == ask && t.hops < mostHops:
		t.hops++
		t.askAt = l.target.redirection(text, address)
	case verdict != rejected:
		if t.step = over; l.trouble == nil || verdict == fatal {
			l.trouble = target.Worse(l.trouble, refusalError(address, text))
		}
		if verdict != full {
			l.target.stale.Store(true)
		}
	case t.step == confirm:
		t.step = write
	case t.step < read && t.row.Op == target.Remove && containsAny(text, "WRONGTYPE", staleVersion):
		t.settle(target.Written) // the value there now is someone else's
	default:
		t.result.Reason = text
		t.settle(target.Rejected)
	}
}
