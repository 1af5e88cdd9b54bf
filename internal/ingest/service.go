package ingest

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"runtime"
	"sync"
	"time"

	"golang.org/x/sync/singleflight"

	"hiveport/internal/catalog"
	"hiveport/internal/fault"
	"hiveport/internal/ingest/decode"
	"hiveport/internal/state"
)

// Service takes requests from many clients at once, commits them in groups, and writes each exactly once.
type Service struct {
	tables  *Tables
	ledger  *state.Ledger
	log     *slog.Logger
	observe func(files int, took time.Duration)

	decoders chan struct{} // one for each request being decoded, since a block is reserved only once it is built
	calls    singleflight.Group
	active   sync.Map // the batches that this process is working on, by ID

	mu    sync.Mutex
	lanes map[string]*lane
	keys  map[[sha256.Size]byte]chan struct{} // of the requests under way; closed when each ends
}

// NewService returns a service whose owner should call Sweep before the first request, and now and then after.
// observe is told of each commit.
func NewService(tables *Tables, ledger *state.Ledger, log *slog.Logger, observe func(files int, took time.Duration)) *Service {
	return &Service{tables: tables, ledger: ledger, log: log, observe: observe,
		decoders: make(chan struct{}, 4*runtime.GOMAXPROCS(0)),
		lanes:    map[string]*lane{}, keys: map[[sha256.Size]byte]chan struct{}{}}
}

// Request is one client's rows.
type Request struct {
	Order
	Body   []byte
	Syntax decode.Syntax
	// Key is the idempotency key, if any. It belongs to the client and the table.
	Key, Client string
	// Reserve is told of the memory that the decoded rows take, and may refuse it. A negative number gives some back.
	Reserve func(bytes int64) error

	reserved int64
}

func (r *Request) reserve(bytes int64) error {
	err := r.Reserve(bytes)
	if err == nil {
		r.reserved += bytes
	}
	return err
}

// Answer is what a client is told about rows that are committed.
type Answer struct {
	Rows       int      `json:"rows"`
	Table      string   `json:"table"`
	Partitions []string `json:"partitions,omitempty"`
}

// Outcome is a request's Answer, as JSON.
type Outcome struct {
	JSON     []byte
	Rows     int  // written now
	Replayed bool // it is the answer to an earlier request with the same key
}

// Errors that Submit wraps.
var (
	ErrKeyReused = errors.New("this Idempotency-Key was used for another request: give each request its own")
	// ErrUnsettled means that the rows are committed, and will appear once the storage or catalog is back.
	ErrUnsettled = errors.New("the rows are committed, but not yet visible")

	errAgain = fault.Temporary.Errorf("the table changed while the rows were written")
)

// Submit returns once a request's rows are visible, or it has failed. With any error but ErrUnsettled,
// no row was written.
func (s *Service) Submit(ctx context.Context, request *Request) (outcome Outcome, err error) {
	var receipt state.Receipt
	if request.Key != "" {
		scope := sha256.Sum256(fmt.Appendf(nil, "%q %q %q %q", request.Client, request.Database, request.Table, request.Key))
		defer s.holdKey(scope)()
		receipt = state.Receipt{Scope: scope[:16], Request: request.digest()}
	}
	const tries = 4
	for range tries {
		if receipt.Scope != nil {
			if outcome, err = s.replay(ctx, request, receipt); outcome.Replayed || err != nil {
				return outcome, err
			}
		}
		if outcome, err = s.write(ctx, request, receipt); !errors.Is(err, errAgain) {
			break
		}
		_ = request.reserve(-request.reserved) // the rows are decoded anew; giving back cannot fail
	}
	return outcome, err
}

func (r *Request) digest() []byte {
	hash := sha256.New()
	fmt.Fprintf(hash, "%q %t %t %q %q %q %d %t %d %d\n", r.Partitions, r.Overwrite, r.AllowEmpty, r.Create, r.Delimiter,
		r.Encoding, r.Separator, r.NoHeader, r.DecimalMark, r.DateOrder)
	hash.Write(r.Body)
	return hash.Sum(nil)[:16]
}

// holdKey waits until no other request with the key is under way in this process. The ledger keeps out other processes.
func (s *Service) holdKey(scope [sha256.Size]byte) (release func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for other := s.keys[scope]; other != nil; other = s.keys[scope] {
		s.mu.Unlock()
		<-other
		s.mu.Lock()
	}
	ended := make(chan struct{})
	s.keys[scope] = ended
	return func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		delete(s.keys, scope)
		close(ended)
	}
}

// replay returns the answer that the key has had, if any.
func (s *Service) replay(ctx context.Context, request *Request, receipt state.Receipt) (Outcome, error) {
	first, err := s.ledger.Find(ctx, receipt.Scope)
	if err == nil && first != nil && first.Pending {
		if err := s.settleOnce(ctx, request.Database, request.Table); err != nil {
			return Outcome{}, fmt.Errorf("%w: %w", ErrUnsettled, err)
		}
		first, err = s.ledger.Find(ctx, receipt.Scope)
	}
	switch {
	case err != nil || first == nil:
		return Outcome{}, err
	case !bytes.Equal(first.Request, receipt.Request):
		return Outcome{}, ErrKeyReused
	case first.Pending:
		return Outcome{}, ErrUnsettled
	}
	return Outcome{JSON: first.Answer, Replayed: true}, nil
}

// write decodes a request and waits for its commit.
func (s *Service) write(ctx context.Context, request *Request, receipt state.Receipt) (Outcome, error) {
	l, t, err := s.laneFor(ctx, request.Database, request.Table)
	if errors.Is(err, catalog.ErrNotFound) && request.Create != "" {
		return Outcome{}, s.create(ctx, request)
	} else if err != nil {
		return Outcome{}, err
	}
	e, err := s.prepare(ctx, t, request)
	if err != nil {
		if fault.KindOf(err) != fault.Temporary && !l.isCurrent(ctx, t) { // the fault may be the old description's
			return Outcome{}, errAgain
		}
		return Outcome{}, err
	}
	answer := Answer{Rows: e.rows, Table: t.FullName()}
	if len(t.PartitionKeys) > 0 {
		answer.Partitions = e.names
	}
	e.receipt = receipt
	if e.receipt.Answer, err = json.Marshal(answer); err != nil {
		return Outcome{}, err
	}
	return Outcome{JSON: e.receipt.Answer, Rows: e.rows}, l.submit(ctx, e)
}

// create makes a request's table, unless the request would then be refused. Success is errAgain.
func (s *Service) create(ctx context.Context, request *Request) error {
	t, err := s.tables.defineFrom(ctx, &request.Order, []decode.Input{request.input()})
	if errors.Is(err, catalog.ErrExists) {
		return errAgain
	} else if err != nil {
		return err
	}
	e, err := s.prepare(ctx, t, request)
	if err != nil {
		return err
	}
	if len(s.withoutBad(ctx, t, []*entry{e}, true)) == 0 {
		return <-e.done
	}
	if err = s.tables.Create(ctx, t); err == nil || errors.Is(err, catalog.ErrExists) {
		return errAgain
	}
	return err
}

func (r *Request) input() decode.Input { return decode.Input{Text: r.Body, Syntax: r.Syntax} }

// entry is a decoded request.
type entry struct {
	table     *catalog.Table // as it was described when the rows were decoded
	overwrite bool
	parts     []*part
	names     []string // of its partitions
	rows      int
	bytes     int
	receipt   state.Receipt
	done      chan error
}

func (e *entry) bytesPerFile() int { return e.bytes / max(1, len(e.names)) }

func (s *Service) prepare(ctx context.Context, t *catalog.Table, request *Request) (*entry, error) {
	r, err := newRoute(t, &request.Order)
	if err != nil {
		return nil, err
	}
	if request.Encoding != "" {
		const growth = 3 // at most, on the way to UTF-8
		if err := request.reserve(growth * int64(len(request.Body))); err != nil {
			return nil, err
		}
	}
	s.decoders <- struct{}{}
	defer func() { <-s.decoders }()
	e := &entry{table: t, overwrite: request.Overwrite, bytes: len(request.Body), done: make(chan error, 1)}
	named := map[string]bool{}
	add := func(block *decode.Block) error {
		parts, err := r.split(block, refuse)
		size := footprint(block.Vectors) + int64(32*block.Rows)
		for _, p := range parts {
			if p.batch.Rows < block.Rows {
				size += footprint(p.batch.Vectors)
			}
			if !named[p.name] {
				if named[p.name], e.names = true, append(e.names, p.name); len(e.names) > MaxPartitions {
					return tooManyPartitions(p)
				}
			}
		}
		if e.parts, e.rows = append(e.parts, parts...), e.rows+block.Rows; err != nil {
			return err
		}
		return request.reserve(size)
	}
	sink := decode.Sink{Rows: add, LongBlocks: !r.isFixed()}
	if err := decode.Read(ctx, request.input(), request.Options, r.target, sink); err != nil || e.rows > 0 {
		return e, err
	}
	if request.Overwrite {
		name := catalog.PartitionName(t.PartitionKeys, r.fixed)
		e.parts, e.names = []*part{{name: name, values: r.fixed}}, []string{name}
	}
	return e, r.checkEmpty(&request.Order)
}
