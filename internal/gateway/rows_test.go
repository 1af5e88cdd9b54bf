package gateway

import (
	"net/http"
	"strings"
	"testing"

	"hiveport/internal/ingest"
)

// FuzzRequest wants every query and header to be understood, or refused as the client's mistake.
func FuzzRequest(f *testing.F) {
	f.Add("partition=a=1;2&overwrite=true&create=text&delimiter=%7C&separator=tab&date_order=dmy", "text/csv; charset=gbk; header=absent")
	f.Fuzz(func(t *testing.T, query, contentType string) {
		request := &ingest.Request{}
		for _, err := range []error{readQuery(query, &request.Order), readHeaders(http.Header{"Content-Type": {contentType}}, request), request.Check()} {
			if err != nil && problemOf(err).status/100 != 4 {
				t.Errorf("status %d for %v", problemOf(err).status, err)
			}
		}
		if request.Overwrite && !strings.Contains(query, "overwrite") && !strings.Contains(query, "%") {
			t.Error("it overwrites unasked")
		}
	})
}
