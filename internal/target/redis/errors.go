package redis

import (
	"slices"
	"strings"

	"hiveport/internal/fault"
	"hiveport/internal/target"
)

// verdict is what an error reply means for the row that caused it.
type verdict uint8

const (
	rejected verdict = iota // this row cannot be stored; others can
	moved
	ask
	passing
	full
	fatal // every row would fare the same
)

const passwordAdvice = "give it in the URL, in HIVEPORT_REDIS_PASSWORD or with --password-file"

const tooManyPending = "too many pending request"

func classify(text string) verdict {
	// Proxies and older servers' scripts put ERR before the code.
	code, _, _ := strings.Cut(strings.TrimPrefix(text, "ERR "), " ")
	switch code {
	case "WRONGTYPE":
		return rejected
	case "MOVED":
		return moved
	case "ASK":
		return ask
	case "LOADING", "TRYAGAIN", "CLUSTERDOWN", "READONLY", "MASTERDOWN", "BUSY", "NOREPLICAS", "MISCONF", "REDIRECT":
		return passing
	case "OOM":
		return full
	case "NOAUTH", "WRONGPASS", "DENIED", "NOWRITE", "NOREAD":
		return fatal
	}
	switch {
	case containsAny(text, "unknown command", "Unknown Redis command", "Unknown command", "permissions to run",
		"can't run this command", "not in whitelist", "not support for"):
		return fatal
	case containsAny(text, "OOM command not allowed"):
		return full
	case containsAny(text, "max number of clients", "-READONLY",
		"temporary failure", tooManyPending, "no such db node", // Tair's proxy
		"Connection refused", "Connection reset", "timed out", "Broken pipe", "No route to host", "Host is down",
		"is unreachable", "not connected", "ERR Invalid argument", // twemproxy passes on strerror
		"handle request", "handle response"): // Codis
		return passing
	default:
		return rejected
	}
}

// refusalError turns an error reply into an error that stops, or delays, the push.
func refusalError(address, text string) error {
	text, _, _ = strings.Cut(text, ", with args beginning with")
	switch classify(text) {
	case passing, moved, ask:
		return fault.Temporary.Errorf("%s: %s", address, text)
	case full:
		return fault.Temporary.Errorf("%w: %s: %s", target.ErrFull, address, text)
	default:
		if strings.HasPrefix(text, "NOAUTH") {
			return fault.Other.Errorf("%s needs a password: %s", address, passwordAdvice)
		}
		return fault.Other.Errorf("%s: %s", address, text)
	}
}

func containsAny(text string, parts ...string) bool {
	return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(text, part) })
}
