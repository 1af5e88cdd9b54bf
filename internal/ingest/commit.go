package ingest

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"runtime/debug"
	"slices"
	"strings"
	"time"

	"hiveport/internal/catalog"
	"hiveport/internal/fault"
	"hiveport/internal/state"
	"hiveport/internal/table"
)

// settlePatience is how long requests wait for rows that are committed to become visible.
const settlePatience = 30 * time.Second

// commit writes a group's rows, and answers each of its entries.
func (l *lane) commit(ctx context.Context, group []*entry) {
	defer func() { // a fault of ours must cost one group, and not the process
		if cause := recover(); cause != nil {
			answer(group, fmt.Errorf("internal error: %v\n%s", cause, debug.Stack()))
		}
	}()
	t, remembered, err := l.refresh(ctx)
	if err != nil {
		answer(group, err)
		return
	}
	l.commitOrBlame(ctx, t, without(group, func(e *entry) error {
		if !sameColumns(e.table, remembered) {
			return errAgain
		}
		e.table = t
		return nil
	}))
}

func answer(group []*entry, err error) {
	for _, e := range group {
		select {
		case e.done <- err:
		default: // it has had its answer
		}
	}
}

// without answers the entries that fail a check, and returns the others.
func without(group []*entry, check func(*entry) error) (others []*entry) {
	for _, e := range group {
		if err := check(e); err != nil {
			e.done <- err
		} else {
			others = append(others, e)
		}
	}
	return others
}

// commitOrBlame commits a group. If that fails for good, it finds the entries that are to blame and commits the rest.
func (l *lane) commitOrBlame(ctx context.Context, t *catalog.Table, group []*entry) {
	if len(group) == 0 {
		return
	}
	err := l.commitOnce(ctx, t, group)
	if errors.Is(err, state.ErrKeyTaken) || errors.Is(err, table.ErrAltered) || errors.Is(err, catalog.ErrNotFound) {
		err = errAgain
	}
	if err == nil || fault.KindOf(err) == fault.Temporary || errors.Is(err, ErrUnsettled) {
		answer(group, err)
		return
	}
	if good := l.withoutBad(ctx, t, group, false); len(good) < len(group) {
		l.commitOrBlame(ctx, t, good)
		return
	}
	// The storage or the catalog may refuse one partition only.
	byPartitions := map[string][]*entry{}
	for _, e := range group {
		key := strings.Join(e.names, "\n")
		byPartitions[key] = append(byPartitions[key], e)
	}
	if len(byPartitions) == 1 {
		answer(group, err)
		return
	}
	alike := slices.Collect(maps.Values(byPartitions))
	l.commitOrBlame(ctx, t, slices.Concat(alike[:len(alike)/2]...))
	l.commitOrBlame(ctx, t, slices.Concat(alike[len(alike)/2:]...))
}

// withoutBad answers the entries that have rows which the table's files cannot hold, and returns the others.
func (s *Service) withoutBad(ctx context.Context, t *catalog.Table, group []*entry, isNew bool) []*entry {
	outs, err := s.tables.newOutputs(ctx, t, table.InsertOptions{Overwrite: group[0].overwrite, NewTable: isNew})
	if err != nil {
		answer(group, err)
		return nil
	}
	defer outs.insert.Close()
	return without(group, func(e *entry) error {
		for _, p := range e.parts {
			out, err := outs.open(ctx, p.name, p.values)
			if err == nil && p.batch != nil {
				_, err = sift(out, t, p, refuse)
			}
			if err != nil {
				return err
			}
		}
		return nil
	})
}

// commitOnce writes one file for each partition, uploads them, and has the ledger decide.
func (l *lane) commitOnce(ctx context.Context, t *catalog.Table, group []*entry) error {
	started := time.Now()
	outs, err := l.tables.newOutputs(ctx, t, table.InsertOptions{Overwrite: group[0].overwrite})
	if err != nil {
		return err
	}
	defer outs.insert.Close()
	if err := writeFiles(ctx, outs, group); err != nil {
		return err
	}
	staged, err := outs.insert.Prepare()
	if err != nil {
		return err
	}
	defer l.workOn(staged.ID())()
	batch := state.Batch{ID: staged.ID(), Database: l.database, Table: l.name, Owner: l.tables.Scratch}
	if batch.Files, err = json.Marshal(staged); err != nil {
		return err
	}
	if err := l.ledger.Begin(ctx, batch); err != nil {
		return err
	}
	if err = staged.Upload(ctx); err == nil {
		batch.Decided, err = l.publish(ctx, t, staged, group)
	}
	if err != nil {
		l.log.Warn("a commit failed", "table", t.FullName(), "batch", batch.ID, "error", fault.Redact(err.Error()))
		err = l.conclude(ctx, batch, err)
	}
	if err == nil {
		l.observe(len(outs.byName), time.Since(started))
	}
	return err
}

// writeFiles takes one partition at a time, so that only one writer holds memory.
func writeFiles(ctx context.Context, outs *outputs, group []*entry) error {
	byName := map[string][]*part{}
	for _, e := range group {
		for _, p := range e.parts {
			byName[p.name] = append(byName[p.name], p)
		}
	}
	for name, parts := range byName {
		out, err := outs.open(ctx, name, parts[0].values)
		for i := 0; i < len(parts) && err == nil; i++ {
			if parts[i].batch != nil {
				err = out.Write(parts[i].batch)
			}
		}
		if err == nil {
			err = out.Finish()
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (l *lane) publish(ctx context.Context, t *catalog.Table, staged *table.Staged, group []*entry) (decided bool, err error) {
	var receipts []state.Receipt
	for _, e := range group {
		if e.receipt.Scope != nil {
			receipts = append(receipts, e.receipt)
		}
	}
	l.publishing.Lock()
	defer l.publishing.Unlock()
	defer func(started time.Time) {
		l.mu.Lock()
		defer l.mu.Unlock()
		l.lockHeld = time.Since(started)
	}(time.Now())
	err = l.tables.Publish(ctx, t, staged, journal{l.ledger, l.database, l.name}, func() error {
		err := l.ledger.Decide(ctx, staged.ID(), receipts)
		decided = err == nil
		return err
	})
	return decided, err
}

// conclude finds out from the ledger what became of a batch that met an error, and returns nil if it is visible after all.
func (s *Service) conclude(ctx context.Context, batch state.Batch, cause error) error {
	var outcome error
	err := fault.Retry(ctx, fault.Patience{For: settlePatience}, func() error {
		batches, err := s.ledger.Batches(ctx)
		switch i := slices.IndexFunc(batches, func(b state.Batch) bool { return b.ID == batch.ID }); {
		case err != nil:
		case i < 0:
			if !batch.Decided { // another gateway has taken this one for dead, and cleared it away
				outcome = fault.Temporary.Errorf("%w", cause)
			}
			return nil
		case !batches[i].Decided:
			if outcome = cause; fault.KindOf(cause) != fault.Temporary {
				_ = s.clearAway(ctx, batch) // or else Sweep does, as it will once the storage is back
			}
			return nil
		default:
			batch.Decided, err = true, s.settleOnce(ctx, batch.Database, batch.Table)
		}
		return fault.Temporary.Errorf("%w", cmp.Or(err, cause))
	})
	switch {
	case err == nil:
		return outcome
	case batch.Decided:
		return fmt.Errorf("%w: %w", ErrUnsettled, err)
	}
	return fault.Temporary.Errorf("%w", err) // the ledger cannot be read, which must not pass for a commit
}
