package gateway

import (
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"net/http"
	"strconv"

	"hiveport/internal/catalog"
	"hiveport/internal/fault"
	"hiveport/internal/ingest"
	"hiveport/internal/ingest/decode"
	"hiveport/internal/state"
)

// problem is the body of every answer but a 200, and its status.
type problem struct {
	Type    string `json:"type"`
	Message string `json:"message"`
	Row     int    `json:"row,omitempty"`
	Line    int    `json:"line,omitempty"`
	Column  string `json:"column,omitempty"`
	Cause   string `json:"cause,omitempty"`

	status int
}

func (p *problem) Error() string { return p.Message }

func refusal(status int, format string, args ...any) error {
	return &problem{Message: fmt.Sprintf(format, args...), status: status}
}

func badRequest(format string, args ...any) error {
	return refusal(http.StatusBadRequest, format, args...)
}

// Kind keeps ingest from taking a busy gateway for a table that has changed.
func (p *problem) Kind() fault.Kind { return fault.Temporary }

func problemOf(err error) *problem {
	if p, ok := errors.AsType[*problem](err); ok {
		return p
	}
	if m, ok := errors.AsType[*decode.Mistake](err); ok {
		p := &problem{Message: m.Error(), Row: m.Row, Line: m.Line, Column: m.Column, Cause: m.Cause, status: http.StatusUnprocessableEntity}
		if m.Malformed {
			p.status = http.StatusBadRequest
		}
		return p
	}
	p := &problem{Message: fault.Redact(err.Error())}
	switch kind := fault.KindOf(err); {
	case errors.Is(err, ingest.ErrUnsettled), kind == fault.Temporary, state.IsDiskFull(err):
		p.status = http.StatusServiceUnavailable
	case errors.Is(err, catalog.ErrNotFound):
		p.status = http.StatusNotFound
	case errors.Is(err, ingest.ErrKeyReused), kind == fault.Query:
		p.status = http.StatusUnprocessableEntity
	case kind == fault.Usage:
		p.status = http.StatusBadRequest
	default:
		p.status = http.StatusInternalServerError
	}
	return p
}

// forLog leaves out a cause that quotes the client's data.
func (p *problem) forLog() string {
	if p.Cause != "" {
		return fmt.Sprintf("bad input in row %d, column %s", p.Row, p.Column)
	}
	return p.Message
}

func (g *gateway) sendError(w http.ResponseWriter, p *problem) {
	switch p.status {
	case http.StatusUnauthorized:
		w.Header().Set("WWW-Authenticate", "Bearer")
	case http.StatusTooManyRequests, http.StatusServiceUnavailable:
		w.Header().Set("Retry-After", strconv.Itoa(1+rand.N(2))) // so that not all come back together
	}
	p.Type = "error"
	body, _ := json.Marshal(p) // it is plain text and numbers
	g.send(w, p.status, body)
}
