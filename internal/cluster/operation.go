package cluster

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"strings"
	"time"

	"hiveport/internal/fault"
	"hiveport/internal/hadoop/thrift"
)

// statement is something for the server to run.
type statement struct {
	text     string
	settings map[string]string // for it alone
	doing    string            // what progress calls it
}

// operation is a statement that the server has begun.
type operation struct {
	*Session
	handle thrift.Struct
	// ask makes a call that outlasts an interruption for a while.
	ask func(method string, request thrift.Struct) (thrift.Struct, error)
}

// The states of an operation that have a meaning here.
const (
	finished int32 = 2 + iota
	cancelled
	closed
	failed
	_
	pending
	timedOut
)

const (
	firstProgress = 2 * time.Second
	mostProgress  = time.Minute // between two lines that tell nothing new
)

// exec runs a statement that has no result.
func (s *Session) exec(ctx context.Context, text string) error {
	return s.run(ctx, statement{text: text}, nil)
}

// run runs a statement to its end, and lets read, if given, fetch the result. When ctx ends the server is told to stop.
func (s *Session) run(ctx context.Context, st statement, read func(*operation) error) (err error) {
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	request := thrift.Struct{1: s.handle, 2: st.text, 4: true}
	if !s.isSpark && st.settings != nil {
		request[3] = st.settings
	} else if st.settings != nil {
		giveBack, failure := s.borrow(ctx, st.settings)
		defer func() { err = cmp.Or(err, giveBack()) }()
		if failure != nil {
			return failure
		}
	}
	// Calls outlast an interruption for a while, since hanging up would end the session and might leave the query running.
	calls, hangUp := context.WithCancel(context.WithoutCancel(ctx))
	defer hangUp()
	defer context.AfterFunc(ctx, func() {
		_ = fault.Sleep(calls, tidying)
		hangUp()
	})()
	ask := func(method string, request thrift.Struct) (thrift.Struct, error) {
		if method == "ExecuteStatement" || method == "FetchResults" { // in which the server may do the work itself
			return s.call(calls, method, request)
		}
		limited, cancel := s.promptly(calls)
		defer cancel()
		return s.call(limited, method, request)
	}
	begun, err := ask("ExecuteStatement", request)
	if err != nil {
		return cmp.Or(context.Cause(ctx), err)
	}
	op := &operation{s, begun.Struct(2), ask}
	defer func() { _, _ = ask("CloseOperation", thrift.Struct{1: op.handle}) }() // which also stops it
	handle := maps.Clone(op.handle)                                              // since await changes it
	stop := context.AfterFunc(ctx, func() { s.cancel(calls, handle) })
	if err = op.await(calls, cmp.Or(st.doing, "running the statement")); err == nil && read != nil {
		err = read(op) // Hive runs a simple query only while it is fetched
	}
	if !stop() {
		return context.Cause(ctx)
	}
	return err
}

// cancel takes a connection of its own, since the server keeps the session's waiting for news.
func (s *Session) cancel(ctx context.Context, handle thrift.Struct) {
	conn, err := s.server.dial(ctx, s.env.Mounts.Config)
	if err == nil { // otherwise hanging up has to do
		_, _ = conn.Call(ctx, "CancelOperation", thrift.Struct{1: thrift.Struct{1: handle}})
		_ = conn.Close()
	}
}

func (op *operation) await(ctx context.Context, doing string) error {
	began, shown, news, log := time.Now(), time.Now(), "nothing yet", ""
	for {
		asked := time.Now()
		status, err := op.ask("GetOperationStatus", thrift.Struct{1: op.handle, 2: time.Since(began) > firstProgress/2})
		if err != nil {
			return err
		}
		switch thrift.Get[int32](status, 2) {
		case finished:
			if hasRows, told := status[9].(bool); told {
				op.handle[3] = hasRows
			}
			return nil
		case failed:
			return failure(status.Text(5), status.Text(3), nil)
		case cancelled, closed:
			return errors.New("the statement was cancelled on the cluster")
		case timedOut:
			return errors.New("the statement ran into the cluster's time limit")
		}
		if time.Since(shown) >= firstProgress {
			log = cmp.Or(op.newsInLog(), log)
			if now := describeProgress(status) + log; now != news || time.Since(shown) >= mostProgress {
				op.env.Progress(fmt.Sprintf("the cluster is %s (%s)%s", doing, time.Since(began).Round(time.Second), now))
				shown, news = time.Now(), now
			}
		}
		// Most servers hold back their answer until there is news, and so need no pause.
		if err := fault.Sleep(ctx, min(time.Since(began)/50, time.Second)-time.Since(asked)); err != nil {
			return err
		}
	}
}

// describeProgress reads the table that Tez fills: a row for each vertex, with its tasks.
func describeProgress(status thrift.Struct) string {
	if thrift.Get[int32](status, 2) == pending {
		return ": queued"
	}
	update := status.Struct(10)
	if update.Text(5) == "" {
		return ""
	}
	return fmt.Sprintf(": %.0f%%, %s", 100*thrift.Get[float64](update, 3), strings.ToLower(update.Text(5)))
}

// newsInLog returns the latest line in which the server names the application or tells of MapReduce's progress.
func (op *operation) newsInLog() (news string) {
	const ofLog = int16(1)
	fetched, _ := op.ask("FetchResults", thrift.Struct{1: op.handle, 2: int32(0), 3: int64(1000), 4: ofLog}) // not every server keeps one
	worthTelling := regexp.MustCompile(`App id \w+|Tracking URL = \S+|Stage-\d+ map = \d+%, +reduce = \d+%`)
	for _, column := range thrift.Get[[]thrift.Struct](fetched.Struct(3), 3) {
		for _, line := range thrift.Get[[]string](column.Struct(7), 1) {
			if found := worthTelling.FindString(line); found != "" {
				news = "; " + found
			}
		}
	}
	return news
}
