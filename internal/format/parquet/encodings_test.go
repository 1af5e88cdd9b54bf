package parquet

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/parquet-go/parquet-go/encoding/delta"
	meta "github.com/parquet-go/parquet-go/format"
)

func TestAPageCannotGrowPastTheLimitByRepeatingPrefixes(t *testing.T) {
	const count, size = 2000, 1 << 20
	lengths := func(first, others int32) []byte {
		encoded, _ := new(delta.BinaryPackedEncoding).EncodeInt32(nil, append([]int32{first}, slices.Repeat([]int32{others}, count-1)...))
		return encoded
	}
	p := &page{count: count, encoding: meta.DeltaByteArray, values: slices.Concat(lengths(0, size), lengths(size, 0), make([]byte, size))}
	if _, err := toPlain(p, meta.ByteArray, 0); !strings.Contains(fmt.Sprint(err), "more than 1 GiB") {
		t.Error(err)
	}
}
