package push

import (
	"errors"
	"fmt"
	"math"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/spf13/pflag"
)

// Duration is a flag in Go's notation, which may also begin with days, or be a bare number of seconds.
type Duration time.Duration

// Set implements pflag.Value.
func (d *Duration) Set(text string) error {
	if _, err := strconv.ParseUint(text, 10, 64); err == nil {
		text += "s"
	}
	days, rest, hasDays := strings.Cut(text, "d")
	if !hasDays {
		days, rest = "0", text
	} else if rest == "" {
		rest = "0"
	}
	const day, mostDays = 24 * time.Hour, 100 * 365
	count, badDays := strconv.ParseFloat(days, 64)
	more, badRest := time.ParseDuration(rest)
	if valid := count >= 0 && count <= mostDays && more >= 0 && count+more.Hours()/24 <= mostDays; badDays != nil || badRest != nil || !valid {
		return errors.New("want a duration of up to 100 years, such as 250ms, 90s, 12h or 7d")
	}
	*d = Duration(count*float64(day)) + Duration(more)
	return nil
}

func (d *Duration) String() string {
	if *d == 0 {
		return "0"
	}
	return time.Duration(*d).String()
}

// Type implements pflag.Value.
func (*Duration) Type() string { return "duration" }

// positive is a Duration that cannot be zero, which servers read as "for ever" or as "delete".
type positive struct{ *Duration }

func (p positive) Set(text string) error {
	if err := p.Duration.Set(text); err != nil || *p.Duration >= Duration(time.Millisecond) {
		return err
	}
	return errors.New("want at least 1ms")
}

// Size is a flag for a number of bytes.
type Size uint64

// Set implements pflag.Value.
func (s *Size) Set(text string) error {
	n, err := humanize.ParseBytes(text)
	if *s = Size(n); err != nil {
		return errors.New("want a size such as 500kB or 20MB")
	}
	return nil
}

func (s *Size) String() string { return strconv.FormatUint(uint64(*s), 10) }

// Type implements pflag.Value.
func (*Size) Type() string { return "size" }

// Share is a flag for a number of rows, or a percentage of them.
type Share struct {
	Given   bool    `json:"given"`
	Percent bool    `json:"percent"`
	Amount  float64 `json:"amount"`
}

// Set implements pflag.Value.
func (s *Share) Set(text string) error {
	number, percent := strings.CutSuffix(text, "%")
	n, err := strconv.ParseFloat(number, 64)
	if valid := n >= 0 && (percent && n <= 100 || !percent && n == math.Trunc(n) && n < 1e15); err != nil || !valid {
		return errors.New("want a count such as 100, or a percentage such as 0.5%")
	}
	*s = Share{Given: true, Percent: percent, Amount: n}
	return nil
}

func (s *Share) String() string {
	switch number := strconv.FormatFloat(s.Amount, 'f', -1, 64); {
	case !s.Given:
		return ""
	case s.Percent:
		return number + "%"
	default:
		return number
	}
}

// Type implements pflag.Value.
func (*Share) Type() string { return "share" }

// of returns the share of so many rows, rounded down, or no limit if none was given.
func (s *Share) of(rows int64) int64 {
	switch {
	case !s.Given:
		return math.MaxInt64
	case s.Percent:
		return int64(s.Amount*float64(rows)/100 + 1e-6) // 0.29 is a hair less in binary
	default:
		return int64(s.Amount)
	}
}

type choice[T ~string] struct {
	value   *T
	allowed []T
}

func oneOf[T ~string](value *T, allowed ...T) pflag.Value { return choice[T]{value, allowed} }

func (c choice[T]) Set(text string) error {
	word := T(strings.ToLower(text))
	if !slices.Contains(c.allowed, word) {
		return fmt.Errorf("want one of %v", c.allowed)
	}
	*c.value = word
	return nil
}

// Choices lets a shell complete the flag.
func (c choice[T]) Choices() (words []string) {
	for _, word := range c.allowed {
		words = append(words, string(word))
	}
	return words
}

func (c choice[T]) String() string { return string(*c.value) }
func (choice[T]) Type() string     { return "word" }

// path is a file's name, made absolute so that a job can be resumed from another folder.
type path struct{ value *string }

func (p path) Set(text string) (err error) {
	if *p.value = text; text != "" {
		*p.value, err = filepath.Abs(text)
	}
	return err
}

func (p path) String() string { return *p.value }
func (path) Type() string     { return "file" }
