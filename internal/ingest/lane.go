package ingest

import (
	"context"
	"errors"
	"reflect"
	"slices"
	"sync"
	"time"

	"hiveport/internal/catalog"
)

const (
	overlappingCommits = 4        // to one table: an upload takes long, however small
	groupBytes         = 64 << 20 // of bodies, at which a group is full
	promptBytes        = 4 << 20  // for each file, at which it is not worth waiting for more

	// After a group of n requests, the next starts no sooner than n pauses later. So a lone request never waits,
	// and under load each file holds many.
	pausePerRequest = 2 * time.Millisecond
	longestPause    = 100 * time.Millisecond
	// Likewise after a group of n partitions, whose files take longer than this to write.
	pausePerFile = 500 * time.Microsecond
)

// lane is the queue of one table.
type lane struct {
	*Service
	database, name string
	slots          chan struct{} // one for each commit under way
	publishing     sync.Mutex    // the table's own lock makes its waiters poll
	filled         chan struct{} // the queue has reached promptBytes

	mu          sync.Mutex
	table       *catalog.Table
	queue       []*entry
	queued      int // bytes for each file
	dispatching bool
	lastStart   time.Time     // zero if that group left others in the queue
	gathering   time.Duration // for the next group, from then on
	lockHeld    time.Duration // by the last group to be published
}

// laneFor returns a table's lane and its last known description. Only tables that exist get a lane.
func (s *Service) laneFor(ctx context.Context, database, name string) (*lane, *catalog.Table, error) {
	key := database + "." + name
	s.mu.Lock()
	l := s.lanes[key]
	s.mu.Unlock()
	if l != nil {
		l.mu.Lock()
		t := l.table
		if l.mu.Unlock(); t != nil {
			return l, t, nil
		}
	}
	t, err := s.describe(ctx, database, name)
	if err != nil {
		return nil, nil, err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if l = s.lanes[key]; l == nil {
		l = &lane{Service: s, database: database, name: name,
			slots: make(chan struct{}, overlappingCommits), filled: make(chan struct{}, 1)}
		s.lanes[key] = l
	}
	return l, l.remember(t), nil
}

// describe asks the catalog, once for all who ask together.
func (s *Service) describe(ctx context.Context, database, name string) (*catalog.Table, error) {
	t, err, _ := s.calls.Do("describe "+database+"."+name, func() (any, error) { return s.tables.Catalog.Table(ctx, database, name) })
	return t.(*catalog.Table), err
}

// remember keeps a description, or nil for none. It returns the one it had if that is as good, so that they compare quickly.
func (l *lane) remember(t *catalog.Table) *catalog.Table {
	l.mu.Lock()
	defer l.mu.Unlock()
	if t == nil || l.table == nil || !sameColumns(t, l.table) {
		l.table = t
	}
	return l.table
}

// sameColumns reports whether rows decoded for one description suit another.
func sameColumns(a, b *catalog.Table) bool {
	return a == b || reflect.DeepEqual(a.Columns, b.Columns) && reflect.DeepEqual(a.PartitionKeys, b.PartitionKeys)
}

// refresh returns the table's present description, and the remembered one with the same columns.
func (l *lane) refresh(ctx context.Context) (present, remembered *catalog.Table, err error) {
	present, err = l.describe(ctx, l.database, l.name)
	if errors.Is(err, catalog.ErrNotFound) {
		l.remember(nil)
		return nil, nil, errAgain
	} else if err != nil {
		return nil, nil, err
	}
	return present, l.remember(present), nil
}

func (l *lane) isCurrent(ctx context.Context, t *catalog.Table) bool {
	present, _, err := l.refresh(ctx)
	return err == nil && sameColumns(present, t) || err != nil && !errors.Is(err, errAgain)
}

// submit queues an entry and waits for its commit.
func (l *lane) submit(ctx context.Context, e *entry) error {
	l.mu.Lock()
	if l.queue, l.queued = append(l.queue, e), l.queued+e.bytesPerFile(); l.queued >= promptBytes && len(l.filled) == 0 {
		l.filled <- struct{}{}
	}
	if !l.dispatching {
		l.dispatching = true
		go l.dispatch(ctx)
	}
	l.mu.Unlock()
	return <-e.done
}

// dispatch starts commits until the queue is empty. Appends overlap. An overwrite runs alone, in its turn.
func (l *lane) dispatch(ctx context.Context) {
	for {
		l.slots <- struct{}{}
		select {
		case <-time.After(l.pause()):
		case <-l.filled:
		}
		group := l.take()
		if group[0].overwrite {
			for range overlappingCommits - 1 {
				l.slots <- struct{}{}
			}
			l.commit(ctx, group)
			for range overlappingCommits {
				<-l.slots
			}
		} else {
			go func() {
				l.commit(ctx, group)
				<-l.slots
			}()
		}
		if l.rest() {
			return
		}
	}
}

// pause returns how long the next group should go on gathering. Groups that start faster than the table's lock
// lets them through would only wait there, where nobody can join them.
func (l *lane) pause() time.Duration {
	l.mu.Lock()
	defer l.mu.Unlock()
	return time.Until(l.lastStart.Add(max(l.gathering, min(l.lockHeld, time.Second))))
}

// take removes the next group from the queue, which is not empty.
func (l *lane) take() (group []*entry) {
	l.mu.Lock()
	defer l.mu.Unlock()
	count, size, partitions := 0, 0, map[string]bool{}
	for _, e := range l.queue {
		for _, name := range e.names {
			partitions[name] = true
		}
		if count > 0 && (e.overwrite || l.queue[0].overwrite || size >= groupBytes || len(partitions) > MaxPartitions) {
			break
		}
		count, size, l.queued = count+1, size+e.bytes, l.queued-e.bytesPerFile()
	}
	group = slices.Clone(l.queue[:count])
	l.queue = slices.Delete(l.queue, 0, count)
	l.gathering = max(min(time.Duration(count)*pausePerRequest, longestPause), time.Duration(len(partitions))*pausePerFile)
	if l.lastStart = time.Now(); len(l.queue) > 0 {
		l.lastStart = time.Time{}
	}
	return group
}

// rest ends the dispatching if nothing is queued.
func (l *lane) rest() bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.dispatching = len(l.queue) > 0
	return !l.dispatching
}
