//go:build !linux

package engine

func growHeap() {}
