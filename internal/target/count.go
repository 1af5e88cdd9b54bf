package target

import (
	"fmt"
	"strconv"

	"github.com/spf13/pflag"
)

type count[T uint32 | uint64] struct {
	value       *T
	least, most T
}

// Count is a flag for a whole number within bounds. Until it is given, value may be outside them.
func Count[T uint32 | uint64](value *T, least, most T) pflag.Value {
	return count[T]{value, least, most}
}

func (c count[T]) Set(text string) error {
	n, err := strconv.ParseUint(text, 10, 64)
	if err != nil || n < uint64(c.least) || n > uint64(c.most) {
		return fmt.Errorf("want a whole number from %d to %d", c.least, c.most)
	}
	*c.value = T(n)
	return nil
}

func (c count[T]) String() string { return fmt.Sprint(*c.value) }
func (count[T]) Type() string     { return "number" }
