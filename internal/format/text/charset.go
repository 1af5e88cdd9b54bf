package text

import (
	"cmp"
	"fmt"
	"strings"
	"unicode/utf8"

	fastutf8 "github.com/segmentio/asm/utf8"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/ianaindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"hiveport/internal/column"
	"hiveport/internal/java"
)

// javaCharsets gives the registered name for others that Java knows, or a superset where the library lacks the charset.
var javaCharsets = map[string]string{
	"GB2312": "GBK", "EUC_CN": "GBK", "SJIS": "Shift_JIS", "MS932": "Shift_JIS", "WINDOWS-31J": "Shift_JIS", "EUC_JP": "EUC-JP",
	"EUC_KR": "EUC-KR", "MS949": "EUC-KR", "MS950": "Big5", "ASCII": "US-ASCII", "TIS-620": "windows-874",
}

// charsetNamed takes a name in upper case.
func charsetNamed(name string) (encoding.Encoding, error) {
	spelling := strings.NewReplacer("ISO8859_", "ISO-8859-", "ISO8859-", "ISO-8859-", "CP125", "windows-125")
	charset, _ := ianaindex.IANA.Encoding(cmp.Or(javaCharsets[name], spelling.Replace(name)))
	if charset != nil {
		// Lines are cut before they are converted, which works only where ASCII is always itself.
		if ascii, _ := charset.NewEncoder().String("a~\n"); ascii == "a~\n" && !strings.Contains(name, "2022") {
			return charset, nil
		}
	}
	return nil, fmt.Errorf("serialization.encoding %s is not supported: convert the files to UTF-8, with iconv for example", name)
}

// isUnchanged reports whether text is the same in UTF-8 as in the charset.
func isUnchanged(text []byte, charset encoding.Encoding) bool {
	if charset == unicode.UTF8 {
		return fastutf8.Valid(text)
	}
	return java.IsASCII(text)
}

// convertedRecords turns records into UTF-8. As in Java, bytes that mean nothing become U+FFFD.
type convertedRecords struct {
	Records
	charset   encoding.Encoding
	text      []byte
	converted [][]byte
}

func (r *convertedRecords) Next() ([][]byte, error) {
	records, err := r.Records.Next()
	r.text, r.converted = r.text[:0], r.converted[:0]
	decoder := r.charset.NewDecoder()
	for _, record := range records {
		if start := len(r.text); !isUnchanged(record, r.charset) {
			if r.text, _, err = transform.Append(decoder, r.text, record); err != nil {
				return nil, err
			}
			record = r.text[start:]
		}
		r.converted = append(r.converted, record)
	}
	return r.converted, err
}

func inCharset(encode Encoder, charset encoding.Encoding) Encoder {
	encoder := charset.NewEncoder()
	var record []byte
	return func(dst []byte, batch *column.Batch, row int) (_ []byte, err error) {
		start := len(dst)
		if dst, err = encode(dst, batch, row); err != nil || isUnchanged(dst[start:], charset) {
			return dst, err
		}
		if record = append(record[:0], dst[start:]...); !utf8.Valid(record) {
			return nil, fmt.Errorf("the row %s is not valid UTF-8, which this table needs: store such bytes as BINARY", excerpt(record))
		}
		dst, done, err := transform.Append(encoder, dst[:start], record)
		if err != nil {
			letter, _ := utf8.DecodeRune(record[done:])
			return nil, fmt.Errorf("the row %s holds %q, which the table's serialization.encoding cannot store", excerpt(record), letter)
		}
		return dst, nil
	}
}
