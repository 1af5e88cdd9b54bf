package hiveql

import (
	"encoding/json"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"hiveport/internal/hql/funcs"
)

var (
	seed        = flag.Uint64("seed", 1, "the seed of the generated expressions and rows")
	calls       = flag.Int("calls", 3, "how many calls of each function to generate")
	only        = flag.String("only", "", "a regular expression for the functions to generate calls of")
	sessionZone = flag.String("zone", "UTC", "the time zone in which the generated calls run")
	answersFile = flag.String("answers", "", "a file that keeps Hive's answers to generated calls, so that a second run is quick")
)

// trial asks both sides for generated calls, and counts what it compares.
type trial struct {
	*testing.T
	ours, reference side
	known           map[string][]string // Hive's answers

	expressions, cases, exempt, refused, invalid int
}

func newTrial(t *testing.T) *trial {
	zone := "set hive.local.time.zone=" + *sessionZone + ";"
	reference, ours, create := hive(t), hiveport(t), drawTable(t, *seed)
	if _, err := reference(create + zone); err != nil {
		t.Fatal(err)
	}
	if _, err := ours(create); err != nil {
		t.Fatal(err)
	}
	known := map[string][]string{}
	if text, err := os.ReadFile(*answersFile); err == nil && json.Unmarshal(text, &known) != nil {
		t.Fatalf("%s is no file of answers", *answersFile)
	}
	return &trial{T: t, reference: reference, known: known, ours: func(script string) (string, error) { return ours(zone + script) }}
}

func (r *trial) setOnHive(setting string) {
	if _, err := r.reference("set " + setting + ";"); err != nil {
		r.Fatal(err)
	}
}

// hiveAnswers is evaluateOn Hive, for what the file of answers lacks.
func (r *trial) hiveAnswers(from string, expressions []string) (answers [][]string) {
	key := func(e string) string { return fmt.Sprintln(*seed, *sessionZone, from, e) }
	missing := slices.DeleteFunc(slices.Clone(expressions), func(e string) bool { return r.known[key(e)] != nil })
	for some := range slices.Chunk(missing, 200) {
		for i, answer := range r.ask(from, some) {
			r.known[key(some[i])] = answer
		}
		if *answersFile != "" {
			text, _ := json.Marshal(r.known)
			write(r.T, *answersFile, string(text))
		}
	}
	for _, e := range expressions {
		answers = append(answers, r.known[key(e)])
	}
	return answers
}

// ask keeps Hive from answering a whole query by older rules because its optimiser fails on one expression.
// Such an expression is then asked alone, as a user would.
func (r *trial) ask(from string, expressions []string) [][]string {
	if len(expressions) == 1 {
		return r.reference.evaluateOn(from, expressions)
	}
	r.setOnHive("hive.cbo.fallback.strategy=NEVER")
	answers := r.reference.evaluateOn(from, expressions)
	r.setOnHive("hive.cbo.fallback.strategy=CONSERVATIVE")
	for i, answer := range answers {
		if answer[0] == failed && !plainMistake.MatchString(answer[1]) {
			answers[i] = r.reference.evaluateOn(from, expressions[i:i+1])[0]
		}
	}
	return answers
}

// compare demands that what Hive answers we answer alike or refuse. It returns Hive's answers where both agree in every row.
func (r *trial) compare(from string, expressions []string) (agreed map[string][]string) {
	var accepted []string
	var ours [][]string
	for i, answer := range r.ours.evaluateOn(from, expressions) {
		if answer[0] == failed && refusal.MatchString(answer[1]) {
			r.refused++
		} else {
			accepted, ours = append(accepted, expressions[i]), append(ours, answer)
		}
	}
	agreed = map[string][]string{}
	for i, hives := range r.hiveAnswers(from, accepted) {
		e := accepted[i]
		if hives[0] == failed {
			r.invalid++
			r.Logf("Hive refuses %s: %s", e, hiveReason.FindString(hives[1]))
			continue
		}
		exempt := exemptRows(e, ours[i], hives, func(witness string) []string { return r.hiveAnswers(from, []string{witness})[0] })
		r.expressions, r.cases, r.exempt = r.expressions+1, r.cases+len(hives)-1-exempt, r.exempt+exempt
		if d := difference(ours[i], hives); d != "" {
			r.Errorf("%s from %s: %s", e, from, d)
		} else if exempt == 0 {
			agreed[e] = hives
		}
	}
	return agreed
}

var (
	refusal      = regexp.MustCompile(`is not supported|cannot take|cannot be [a-z]|must be a constant|expected a condition`)
	plainMistake = regexp.MustCompile(`Error evaluating|Wrong arguments|No matching method|Argument type mismatch|UDFArgument`)
	hiveReason   = regexp.MustCompile(`(FAILED|Exception):.{0,150}`)
)

func (r *trial) report() {
	r.Logf("seed %d: compared %d distinct expressions in %d cases, and passed over %d cases of known differences; "+
		"%d more expressions were refused here, and %d by Hive", *seed, r.expressions, r.cases, r.exempt, r.refused, r.invalid)
	if lost := r.refused + r.invalid; r.expressions < lost || *only == "" && r.expressions < 5*lost {
		r.Error("too few expressions are valid on both sides")
	}
}

// TestGeneratedCalls compares calls on columns, then calls on those calls, then aggregates and table functions.
// With -record it keeps the answers on the rows of edge for TestRecordedExpressions.
func TestGeneratedCalls(t *testing.T) {
	r, wanted := newTrial(t), regexp.MustCompile(*only)
	stream := func(n uint64) caller { return caller{generator: generator{rand.New(rand.NewPCG(*seed, n))}} }
	plain := stream(0).calls(funcs.Scalar, *calls, wanted)
	agreed := r.compare("drawn", plain)

	nested, recorded := stream(4), ""
	nested.inner = map[string][]string{}
	for _, e := range plain {
		if answer := agreed[e]; answer != nil {
			recorded += e + "\t" + strings.Join(answer[:1+edgeRows], "\t") + "\n"
			for _, kind := range kindsOf(answer[0]) {
				if mayNest(e, answer) {
					nested.inner[kind] = append(nested.inner[kind], e)
				}
			}
		}
	}
	if *record {
		write(t, "testdata/generated.tsv", recorded)
	}
	r.compare("drawn", slices.DeleteFunc(nested.calls(funcs.Scalar, *calls/2, wanted), func(e string) bool { return slices.Contains(plain, e) }))
	r.compare("(select *, id div 9 part from drawn) t group by part order by part", stream(5).calls(funcs.Aggregate, *calls/2, wanted))
	for _, call := range stream(6).calls(funcs.Table, *calls/2, wanted) {
		r.compare("drawn lateral view outer "+call+" t", []string{"struct(id, t.*)"})
	}
	r.report()
}
