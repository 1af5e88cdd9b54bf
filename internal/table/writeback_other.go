//go:build !linux

package table

import "os"

func startWriteback(*os.File) {}
