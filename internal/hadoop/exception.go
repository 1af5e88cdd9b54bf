package hadoop

import (
	"errors"
	"io/fs"
	"strings"

	"hiveport/internal/fault"
)

// exception is a Java exception, with the Go error that means the same.
type exception struct {
	message string
	is      error
}

func (e exception) Error() string { return e.message }
func (e exception) Unwrap() error { return e.is }

// Exception turns what HDFS threw into an error. HttpFS wraps some in others, and then only the message names them.
func Exception(class, message string) error {
	message, _, _ = strings.Cut(message, "\n")
	class = class[strings.LastIndexByte(class, '.')+1:]
	thrown := exception{message: message + " (" + class + ")"}
	is := func(names ...string) bool {
		for _, name := range names {
			if class == name+"Exception" || strings.Contains(message, "."+name+"Exception") {
				return true
			}
		}
		return false
	}
	switch {
	case is("Standby", "Retriable", "SafeMode", "ObserverRetryOnActive", "NotReplicatedYet", "RecoveryInProgress",
		"Connect", "ConnectTimeout", "SocketTimeout", "Socket", "EOF", "Eof", "Timeout", "BlockMissing"),
		strings.Contains(message, "in startup mode"):
		return fault.Temporary.Errorf("%w", thrown)
	case is("FileNotFound"):
		thrown.is = fs.ErrNotExist
	case is("FileAlreadyExists", "AlreadyBeingCreated", "PathIsNotEmptyDirectory"):
		thrown.is = fs.ErrExist
	case is("AccessControl", "Security"):
		thrown.is = fs.ErrPermission
	case is("UnsupportedOperation", "IllegalArgument", "Param", "QueryParam"):
		thrown.is = errors.ErrUnsupported
	}
	return thrown
}
