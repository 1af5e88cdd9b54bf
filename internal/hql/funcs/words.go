package funcs

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"slices"
	"unicode"

	"github.com/zeebo/xxh3"

	"hiveport/internal/column"
	"hiveport/internal/hql/tree"
	"hiveport/internal/java"
)

func sentences(c *Call) *tree.Expr {
	if len(c.Args) > 1 && c.Args[1].Value != nil && bytes.EqualFold(c.Args[1].Value.Bytes[0], []byte("th")) {
		panic(c.At.Unsupported("sentences in Thai")) // the one language for which Java has rules of its own
	}
	return c.with(c.Args[0]).strict(column.ArrayOf(column.ArrayOf(stringType)), func(r *row) {
		lists, words := r.Children[0], r.Children[0].Children[0]
		start := lists.Len()
		for sentence := range java.Sentences(bytes.Runes(r.text(0))) {
			first := words.Len()
			for len(sentence) > 0 {
				word := sentence[:java.WordLength(sentence)]
				if sentence = sentence[len(word):]; word[0] <= 0xffff && (unicode.IsLetter(word[0]) || unicode.IsDigit(word[0])) {
					words.AppendBytes([]byte(string(word)))
				}
			}
			lists.AppendSpan(first)
		}
		r.AppendSpan(start)
	})
}

// gram is a run of words, with how often it came.
type gram struct {
	at, count int    // at is the first place where it came
	code      uint32 // its hash code in Java
}

// ngrams takes a number of words, or a context: an array with NULL for each word to count.
func ngrams(c *Call) *tree.Expr {
	wordsType := column.ArrayOf(stringType)
	lists, context := c.Args[0], c.Args[1]
	if lists.Type.Fields[0].Type.Kind != column.Array {
		lists = c.Apply("array", lists)
	}
	if context.Type.Kind.IsInteger() {
		const most = 1000
		n := c.constant(1).Ints[0]
		if n < 1 || n > most {
			panic(c.At.Errorf("ngrams takes 1 to %d words", most))
		}
		context = c.Apply("array", slices.Repeat([]*tree.Expr{tree.Null(stringType)}, int(n))...)
	}
	top := int(c.constant(2).Ints[0])
	if top < 1 || context.Find(func(e *tree.Expr) bool { return e.Column != nil }) != nil {
		panic(c.At.Errorf("%s needs a constant context, and must return at least one sequence", c.name))
	}
	all := c.part("lists", collect(c.with(c.Cast(lists, column.ArrayOf(wordsType))))).sql(column.ArrayOf(wordsType), "flatten($1)")
	t := column.ArrayOf(column.StructOf(column.Field{Name: "ngram", Type: wordsType}, column.Field{Name: "estfrequency", Type: doubleType}))
	return c.part("count", all, c.Cast(context, wordsType), c.Args[2]).strict(t, func(r *row) {
		text, structs := gramText{r.args[0].Children[0].Children[0], r.args[1].Children[0], r.span(1)}, r.Children[0]
		grams := commonest(text.count(r.args[0].Children[0].Spans[r.span(0).Start:r.span(0).End]), top)
		slices.SortFunc(grams, func(a, b gram) int {
			return cmp.Or(b.count-a.count, slices.CompareFunc(text.appendWords(nil, a.at), text.appendWords(nil, b.at), bytes.Compare))
		})
		start := structs.Len()
		for _, g := range grams {
			words := structs.Children[0]
			first := words.Children[0].Len()
			for _, word := range text.appendWords(nil, g.at) {
				words.Children[0].AppendBytes(word)
			}
			words.AppendSpan(first)
			structs.Children[1].AppendFloat(float64(g.count))
			structs.AppendStruct()
		}
		if len(grams) > 0 {
			r.AppendSpan(start)
		}
	})
}

// gramText is all words, and the context whose gaps they may fill.
type gramText struct {
	words, context *column.Vector
	gaps           column.Span
}

// appendWords appends those that fill the gaps at a place. It returns none if the context does not fit there.
func (t gramText) appendWords(found [][]byte, at int) [][]byte {
	for i := t.gaps.Start; i < t.gaps.End; i, at = i+1, at+1 {
		if t.words.Null[at] || !t.context.Null[i] && !bytes.Equal(t.context.Bytes[i], t.words.Bytes[at]) {
			return found[:0]
		} else if t.context.Null[i] {
			found = append(found, t.words.Bytes[at])
		}
	}
	return found
}

func (t gramText) count(lists []column.Span) (grams []gram) {
	places := map[xxh3.Uint128]int{}
	var found [][]byte
	var key []byte
	for _, list := range lists {
		for at := list.End - (t.gaps.End - t.gaps.Start); at >= list.Start; at-- {
			if found, key = t.appendWords(found[:0], at), key[:0]; len(found) == 0 {
				continue
			}
			code := uint32(1)
			for _, word := range found {
				key, code = append(binary.AppendUvarint(key, uint64(len(word))), word...), 31*code+java.HashCode(word)
			}
			if place, known := places[xxh3.Hash128(key)]; known {
				grams[place].count++
			} else {
				places[xxh3.Hash128(key)], grams = len(grams), append(grams, gram{at, 1, code})
			}
		}
	}
	return grams
}

// commonest breaks a tie for the last places as Hive does, by the order of a HashMap.
func commonest(grams []gram, top int) []gram {
	buckets := uint32(16)
	for int(buckets)*3 < len(grams)*4 {
		buckets *= 2
	}
	bucket := func(g gram) int { return int((g.code ^ g.code>>16) % buckets) }
	order := func(a, b gram) int { return cmp.Or(b.count-a.count, bucket(b)-bucket(a)) }
	slices.Reverse(grams) // a later one goes before its equals
	var best []gram
	for some := range slices.Chunk(grams, max(top, 1000)) { // most then lose to the last of the best, and need no sorting
		for _, g := range some {
			if len(best) < top || order(g, best[top-1]) < 0 {
				best = append(best, g)
			}
		}
		slices.SortStableFunc(best, order)
		best = best[:min(len(best), top)]
	}
	return best
}
