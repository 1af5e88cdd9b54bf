package engine

/*
#cgo LDFLAGS: -Wl,--wrap=duckdb_register_static_extensions
#include <stdint.h>
#include <stdlib.h>

int32_t duckdb_register_static_extension(void *describe);
int32_t duckdb_extension_core_functions_describe(void *descriptor);
*/
import "C"

import (
	"syscall"
	"unsafe"
)

// The linker sends the bindings here, in place of their registering all nine extensions that come with DuckDB.
// Each would be loaded at every start, and plans use only this one.
//
//export __wrap_duckdb_register_static_extensions
func __wrap_duckdb_register_static_extensions() C.int32_t { //nolint:revive // the linker chooses the name
	return C.duckdb_register_static_extension(C.duckdb_extension_core_functions_describe)
}

// growHeap readies this thread's C heap for the many small blocks of DuckDB's start.
// Otherwise glibc grows it a page at a time, with a system call and a fault for each.
func growHeap() {
	const size, page = 8 << 20, 4 << 10
	C.free(C.malloc(size)) // the first block of a size is mapped apart from the heap
	block := C.malloc(size)
	defer C.free(block)
	_ = syscall.Madvise(unsafe.Slice((*byte)(block), size)[-uintptr(block)%page:], syscall.MADV_HUGEPAGE) // only a hint
}
