package parquet

import (
	"sync"

	"hiveport/internal/format/columnar"
)

// workspace is a writer's memory. It passes from one file to the next, so that thousands of partitions make little garbage.
type workspace struct {
	leaves []*leafMemory    // its capacity holds those of earlier files
	sealed columnar.Buffers // the pages of the row group

	entries []entry // a batch's rows

	// The leaves use these in turn.
	dense                  columnar.Dense
	rows                   []int32
	body, runs, compressed []byte
}

// leafMemory is a leaf's unfinished page, and the room for its dictionary.
type leafMemory struct {
	definitions, repetitions []uint8
	indexes                  []int32
	plain                    []byte
	distinct                 columnar.Dictionary
}

var workspaces = sync.Pool{New: func() any { return new(workspace) }}

func (w *workspace) addLeaf() *leafMemory {
	n := len(w.leaves)
	if n < cap(w.leaves) && w.leaves[:n+1][n] != nil {
		w.leaves = w.leaves[:n+1]
	} else {
		w.leaves = append(w.leaves, new(leafMemory))
	}
	return w.leaves[n]
}

func (w *workspace) entriesOf(rows int) []entry {
	for len(w.entries) < rows {
		w.entries = append(w.entries, entry{row: int32(len(w.entries))})
	}
	return w.entries[:rows]
}

func (w *workspace) release() {
	w.leaves = w.leaves[:0]
	workspaces.Put(w)
}

// pageBytes is smaller in a wide table, which has a page open for every leaf.
func (w *workspace) pageBytes() int { return min(max(16<<20/len(w.leaves), 32<<10), 512<<10) }

// dictionaryTrial is after how many values a dictionary without repeats is given up.
func (w *workspace) dictionaryTrial() int { return min(w.pageBytes()/32, columnar.DictionaryTrial) }
