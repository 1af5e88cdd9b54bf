package decode

import (
	"bytes"
	"io"

	"github.com/klauspost/compress/gzip"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// GzipMagic starts a gzipped input.
const GzipMagic = "\x1f\x8b"

// open reads an input's opening. target is nil when there is no table yet.
func open(in Input, options Options, target *Target) (source, error) {
	if kind := columnarKindOf(in); kind != nil {
		return openColumnar(in, kind, options, target)
	}
	w, err := newWindow(in, options.Encoding)
	if err != nil {
		return nil, err
	}
	start := bytes.TrimLeft(w.text, " \t\r\n")
	switch {
	case len(start) == 0 && w.ended && !options.AllowEmpty:
		return nil, malformed("it is empty: if that is meant, say --allow-empty or allow_empty=true")
	case len(start) == 0 && w.ended:
		return &jsonSource{window: w}, nil
	case bytes.HasPrefix(start, []byte("PK\x03\x04")), bytes.HasPrefix(start, []byte("\xd0\xcf\x11\xe0")):
		return nil, malformed("it is a workbook or a zip archive: save or unpack it as CSV")
	case bytes.HasPrefix(start, []byte("```")):
		return nil, malformed("it starts with a Markdown code fence: remove the lines with ```")
	case in.Syntax == JSON, in.Syntax == Unknown && len(start) > 0 && (start[0] == '{' || start[0] == '['):
		return openJSON(w, func() (*window, error) { return newWindow(in, options.Encoding) }, target)
	default:
		return openCSV(w, options, target)
	}
}

func newWindow(in Input, encodingName string) (*window, error) {
	w := &window{line: 1, step: pieceBytes, text: in.Text, ended: in.File == nil, from: bytes.NewReader(nil)}
	if in.File != nil {
		w.from = io.NewSectionReader(in.File, 0, in.Size)
		if startsWith(in, GzipMagic) {
			unzipped, err := gzip.NewReader(w.from)
			if err != nil {
				return nil, malformed("cannot be unzipped: %v", err)
			}
			w.from = unzipped
		} else {
			w.step = int(min(pieceBytes, in.Size+1)) // the extra byte finds the end
		}
		if err := w.grow(); err != nil {
			return nil, err
		}
	}
	charset, err := EncodingNamed(encodingName)
	if err != nil {
		return nil, err
	}
	if rest, marked := bytes.CutPrefix(w.text, []byte("\xef\xbb\xbf")); marked {
		w.text = rest
		return w, nil
	}
	if charset == unicode.UTF8 && !bytes.HasPrefix(w.text, []byte("\xff\xfe")) && !bytes.HasPrefix(w.text, []byte("\xfe\xff")) {
		return w, nil
	}
	decoder := unicode.BOMOverride(charset.NewDecoder())
	if w.habits.encoding = encodingName; w.ended { // a small request must not hold a buffer the size of a piece
		w.text, _, err = transform.Bytes(decoder, w.text)
		return w, err
	}
	w.from, w.text = transform.NewReader(io.MultiReader(bytes.NewReader(w.opening()), w.from), decoder), nil
	return w, w.grow()
}

// EncodingNamed returns the encoding that browsers know by a name. No name is UTF-8.
func EncodingNamed(name string) (encoding.Encoding, error) {
	if name == "" {
		return unicode.UTF8, nil
	}
	charset, err := htmlindex.Get(name)
	if err != nil {
		return nil, malformed("unknown encoding %q: write one such as gbk, big5, shift_jis, windows-1252 or utf-16le", name)
	}
	return charset, nil
}

func startsWith(in Input, magic string) bool {
	start := make([]byte, len(magic))
	n, _ := in.File.ReadAt(start, 0) // an error shows again when the file is read
	return string(start[:n]) == magic
}
