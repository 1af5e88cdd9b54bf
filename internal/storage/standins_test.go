package storage_test

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strconv"
	"testing"

	"hiveport/internal/storage"
	"hiveport/internal/storage/storagetest"
	"hiveport/test/servers"
)

// Each way to end an answer early leaves HTTP itself with nothing to complain of.
func TestAnAnswerThatLooksWholeIsResumed(t *testing.T) {
	content := noise(10_000)
	for name, header := range map[string][2]string{
		"by hanging up": {"Transfer-Encoding", "identity"}, "in chunks": {"Transfer-Encoding", "chunked"}, "with a length": {"Server", "proxy"},
	} {
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if r.FormValue("op") == "GETFILESTATUS" {
				fmt.Fprintf(w, `{"FileStatus":{"type":"FILE","length":%d}}`, len(content))
				return
			}
			offset, _ := strconv.Atoi(r.FormValue("offset"))
			length, _ := strconv.Atoi(r.FormValue("length"))
			w.Header().Set(header[0], header[1])
			fmt.Fprint(w, content[offset:min(len(content), offset+min(length, 300))])
		}))
		defer server.Close()
		files, err := storagetest.Mounts(t).Mount(storage.Location{Scheme: "webhdfs", Authority: server.Listener.Addr().String()})
		servers.Must(t, err)
		file, err := files.Open(t.Context(), "/file")
		servers.Must(t, err)
		got := make([]byte, 2*len(content))
		if n, err := file.ReadAt(got, 0); string(got[:n]) != content || err != io.EOF { //nolint:errorlint // only a bare EOF is the file's end
			t.Errorf("ended %s: read %d bytes, and %v", name, n, err)
		}
		if n, err := file.ReadAt(got[:301], 7); string(got[:n]) != content[7:308] || err != nil {
			t.Errorf("ended %s, a byte short: read %d bytes, and %v", name, n, err)
		}
	}
}
