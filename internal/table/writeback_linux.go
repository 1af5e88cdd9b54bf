package table

import (
	"os"

	"golang.org/x/sys/unix"
)

// startWriteback has the disk begin on what a file holds so far. It is only a hint: the commit's sync reports errors.
func startWriteback(file *os.File) {
	_ = unix.SyncFileRange(int(file.Fd()), 0, 0, unix.SYNC_FILE_RANGE_WRITE)
}
