// Package hiveport is the hiveport program, for building a binary that has SerDes of your own.
package hiveport

import (
	"os"
	"runtime"

	"hiveport/internal/cli"
)

// Main runs the command line and exits.
func Main() {
	// Memory that is never touched is not resident, but keeps a small heap from being collected hundreds of times a second.
	ballast := make([]byte, 16<<20)
	code := cli.Run(os.Args[1:], os.Stdin, os.Stdout, os.Stderr)
	runtime.KeepAlive(ballast)
	os.Exit(code)
}
