package hiveql

import (
	"errors"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// knownDifference is a row of "Other answers" in docs/hiveql.md: the calls that meet it, and the answers that show it.
type knownDifference struct {
	call   *regexp.Regexp
	result string // what their type starts with
	shows  func(ours, hives string) bool
}

var knownDifferences = []knownDifference{
	{regexp.MustCompile(`(split|regexp_replace)\(`), "", func(ours, hives string) bool { // an empty match in an emoji
		return strings.Contains(ours, "😀") && !strings.Contains(hives, "😀") && strings.Count(hives, "?") > strings.Count(ours, "?")
	}},
	{regexp.MustCompile(`^(upper|lower|concat|mask\w*)\(`), "char(", func(ours, hives string) bool { // a CHAR that a function made
		return strings.TrimRight(ours, " ") == strings.TrimRight(hives, " ") || strings.Contains(hives, "SS") && strings.HasPrefix(hives, ours)
	}},
	{regexp.MustCompile(` \* `), "decimal(38,", func(ours, hives string) bool { // a product of over 38 digits
		return hives == "NULL" && len(ours) > 24
	}},
	{regexp.MustCompile(`^(sum|avg|variance|var_samp|stddev\w*|co(rr|var)\w*|regr_\w+)\(`), "double", func(ours, hives string) bool { // the last digits
		x, errX := strconv.ParseFloat(ours, 64)
		y, errY := strconv.ParseFloat(hives, 64)
		return errX == nil && errY == nil && math.Abs(x-y) <= 1e-11*math.Abs(x)+1e-14
	}},
	{regexp.MustCompile(`timestamp\(`), "timestamp", func(ours, hives string) bool { // a number that wraps around
		return ours == "NULL" && strings.IndexByte(hives[1:], '-') > 6
	}},
	{regexp.MustCompile(`^(coalesce\(|if\(|case ).*(\bch\b.*` + maybeNumber + `|` + maybeNumber + `.*\bch\b)`), "string", func(ours, hives string) bool {
		return ours == strings.TrimRight(hives, " ") // a CHAR beside a number
	}},
	{regexp.MustCompile(`^trunc\(`), "decimal", func(ours, _ string) bool { // beyond a BIGINT
		_, err := strconv.ParseInt(strings.SplitN(ours, ".", 2)[0], 10, 64)
		return errors.Is(err, strconv.ErrRange)
	}},
}

// shortcuts are calls in which Hive's optimiser may skip a step that gives NULL.
// A row is exempt only if Hive itself gives NULL for the witness, which takes that step.
var shortcuts = []struct {
	call          *regexp.Regexp
	witness, ours string
}{
	{regexp.MustCompile(`^isnull(\(\(.* [/%] .*)$`), "$1", "true"},
	{regexp.MustCompile(`^isnotnull(\(\(.* [/%] .*)$`), "$1", "false"},
	{regexp.MustCompile(`^timestamp(\(cast\(.* as (var)?char.*)$`), "timestamp(concat(string$1, ''))", "NULL"},
}

// maybeNumber finds a column of numbers, a number, or a call.
const maybeNumber = `(\b(ti|si|i|bi|n|k|f|d|de|dw)\b|\d|\w[(\[])`

var (
	inexact     = regexp.MustCompile(`\b(exp|pow|ln|log\d*|cbrt|a?sinh?|a?cosh?|a?tanh?)\(`)
	hugeDecimal = regexp.MustCompile(`^-?\d{21}`)
)

// mayNest rules out the calls whose last digits may differ, those that Hive folds to NULL, and DECIMALs with over 20 whole digits.
func mayNest(call string, answer []string) bool {
	return !inexact.MatchString(call) && !strings.Contains(call, " NULL") &&
		(!strings.HasPrefix(answer[0], "decimal") || !slices.ContainsFunc(answer, hugeDecimal.MatchString))
}

// exemptRows gives our answer Hive's value in each row that shows a known difference, and counts those rows.
func exemptRows(call string, ours, hives []string, askHive func(string) []string) (count int) {
	for _, shortcut := range shortcuts {
		if len(ours) != len(hives) || !shortcut.call.MatchString(call) || slices.Equal(ours, hives) {
			continue
		}
		witness := askHive(shortcut.call.ReplaceAllString(call, shortcut.witness))
		for i := 1; i < len(ours) && len(witness) == len(ours); i++ {
			if ours[i] != hives[i] && ours[i] == shortcut.ours && witness[i] == "NULL" {
				ours[i], count = hives[i], count+1
			}
		}
	}
	for _, known := range knownDifferences {
		if len(ours) != len(hives) || !known.call.MatchString(call) || !strings.HasPrefix(hives[0], known.result) {
			continue
		}
		for i := 1; i < len(ours); i++ {
			if ours[i] != hives[i] && known.shows(ours[i], hives[i]) {
				ours[i], count = hives[i], count+1
			}
		}
	}
	return count
}
