// Package target is the contract between push and the stores that it writes to. A target encodes rows, sends them,
// reads them back and classifies errors. Sorting, retries, limits, checkpoints and deltas are push's.
package target

import (
	"context"
	"crypto/tls"
	"errors"
	"time"
)

// Config is what every target is opened with. Opening one does not connect.
type Config struct {
	Address   Address
	TLS       *tls.Config // nil for plain TCP
	Shape     Shape
	Replace   bool
	TTL       time.Duration // zero for none
	Prefix    string        // begins every key
	NoRestore bool
}

// Target is a store. Its methods may be called from several goroutines.
// An error that may pass is fault.Temporary; the caller does the retrying.
type Target interface {
	// Rank places a key: rows are sent in order of rank, then of key. Ranks are kept between runs, so they must
	// not depend on the servers there are. Neither Rank nor Describe needs a connection.
	Rank(key []byte) uint64
	// Describe returns the commands that would store a row, for people to read.
	Describe(row *Row) []string
	// Connect checks the address and the credentials, and finds out what the servers can do. It writes nothing.
	Connect(ctx context.Context) error
	// Inspect asks every server for its present state.
	Inspect(ctx context.Context) (*Layout, error)
	// Link returns a new set of connections, which open when they are first needed and close when ctx ends.
	Link(ctx context.Context) Link
}

// Link is one goroutine's connections to a target.
type Link interface {
	// Send stores rows, which come in order with distinct keys, and sets the outcome of each that it can settle.
	// It returns an error if any is left Pending. Sending a row twice does no harm.
	Send(rows []Row, results []Result) error
	// Read is like Send, but fetches what is stored under each row's key.
	Read(rows []Row, results []Result) error
	// Finish waits until what Send wrote is as safe as the target can make it.
	Finish() error
	// Ping returns the longest round trip to a server.
	Ping() (time.Duration, error)
	// Stamps returns the stamps of the servers that have acknowledged writes, oldest first.
	Stamps() []string
	Close()
}

// Layout is the state of a target's servers.
type Layout struct {
	Shards  []Shard  // in order, the first from rank 0
	Servers []string // the addresses by which this target is known
	// Stamps name the present life of each server that takes writes. What was acknowledged under a stamp
	// that is no longer among them may be lost.
	Stamps    []string
	Blind     bool             // the stamps do not show restarts, as behind a proxy
	Room      map[string]int64 // bytes that data can take, for each node that evicts keys when it is full
	KeyCost   int64            // the least bytes that such a node spends on a key, besides the row
	Evictions int64            // since the servers started
	Trip      time.Duration    // that the farthest server took to answer a small request
}

// Shard is the ranks from From up to the next shard's, and the node that holds them.
type Shard struct {
	From uint64
	Node string
}

// Outcome is what became of a row.
type Outcome uint8

// The outcomes. Send gives Written, Unchanged and Rejected; Read gives Found, Missing and Rejected.
const (
	Pending Outcome = iota
	Written
	Unchanged // a Refresh found the value in place
	Rejected
	Found
	Missing
)

// Result is the answer for one row.
type Result struct {
	Outcome  Outcome
	Immortal bool   // Found: the key is known to have no expiry, though the row asks for one
	Reason   string // Rejected
	Stored   Items  // Found: laid out as Row.Items, in any order unless it is a list
}

// Errors that push tells apart.
var (
	ErrFull         = errors.New("the server is full")
	ErrUnreplicated = errors.New("not every replica has confirmed the writes") // from Finish; nothing is lost yet
)
