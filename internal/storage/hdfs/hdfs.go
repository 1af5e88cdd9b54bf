// Package hdfs speaks HDFS's own protocol. Each call is tried once: package remote repeats them.
package hdfs

import (
	"cmp"
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path"
	"strconv"
	"sync/atomic"
	"syscall"
	"time"

	gohdfs "github.com/colinmarc/hdfs/v2"
	"github.com/dustin/go-humanize"

	"hiveport/internal/fault"
	"hiveport/internal/hadoop"
	"hiveport/internal/storage"
)

// FS is one cluster.
type FS struct {
	config      *hadoop.Config
	addresses   []string
	umask       fs.FileMode
	active      atomic.Int32 // which address answered last
	secure      atomic.Bool
	insisted    atomic.Bool // a NameNode has asked for calls to be protected
	connections [connections]connection
}

// New returns the cluster with these NameNodes, without dialling any.
func New(config *hadoop.Config, addresses []string) (*FS, error) {
	umask, err := config.Umask()
	f := &FS{config: config, addresses: addresses, umask: umask}
	f.secure.Store(config.IsSecure())
	return f, err
}

// Close hangs up.
func (f *FS) Close() {
	for i := range f.connections {
		f.connections[i].drop(f.connections[i].client)
	}
}

func statusOf(info fs.FileInfo) *gohdfs.FileStatus { return info.Sys().(*gohdfs.FileStatus) }

func entryOf(info fs.FileInfo) storage.Entry {
	status := statusOf(info)
	return storage.Entry{Name: info.Name(), Size: info.Size(), Modified: info.ModTime(), IsFolder: info.IsDir(),
		Mode: info.Mode(), ID: status.GetFileId(), Owner: status.GetOwner(), Group: status.GetGroup(), Replicas: int(status.GetBlockReplication())}
}

// Stat implements storage.FS.
func (f *FS) Stat(ctx context.Context, path string) (entry storage.Entry, err error) {
	err = f.with(ctx, func(client *client) error {
		info, err := client.Stat(path)
		if err == nil {
			entry = entryOf(info)
		}
		return err
	})
	return entry, err
}

// List implements storage.FS.
func (f *FS) List(ctx context.Context, folder string) (entries []storage.Entry, err error) {
	err = f.with(ctx, func(client *client) error {
		opened, err := client.Open(folder)
		if err != nil {
			return err
		}
		if !opened.Stat().IsDir() {
			return syscall.ENOTDIR
		}
		infos, err := opened.Readdir(0)
		for _, info := range infos {
			entries = append(entries, entryOf(info))
		}
		return err
	})
	return entries, err
}

// checkReplicated refuses a file, or a folder's new files, whose blocks the library would take for plain copies.
func checkReplicated(info fs.FileInfo) error {
	if policy := statusOf(info).GetEcPolicy(); policy != nil && policy.GetName() != "replication" {
		return refusal{fault.Query.Errorf("erasure coding is not supported over hdfs://: " +
			"give --hdfs-via webhdfs://HOST:PORT, the address of WebHDFS or HttpFS")}
	}
	return nil
}

// Put implements storage.FS.
func (f *FS) Put(ctx context.Context, from storage.Upload, to string) error {
	in, err := os.Open(from.Path)
	if err != nil {
		return err
	}
	defer in.Close()
	return f.with(ctx, func(client *client) error {
		out, err := f.create(client, to)
		if err != nil {
			return err
		}
		if _, err := io.CopyBuffer(out, localReader{ctx, in}, make([]byte, 256<<10)); err != nil {
			_ = out.Abandon() // the caller deletes what there is
			return err
		}
		// The NameNode closes a file only once the DataNodes have told it of the last block.
		deadline := time.Now().Add(time.Minute)
		for pause := time.Millisecond; ; pause = min(2*pause, time.Second) {
			if err := out.Close(); !gohdfs.IsErrReplicating(err) || time.Now().After(deadline) {
				return err
			}
			time.Sleep(pause)
		}
	})
}

// localReader ends with its context, and marks its errors as not the cluster's.
type localReader struct {
	ctx  context.Context
	file *os.File
}

func (r localReader) Read(p []byte) (int, error) {
	n, err := r.file.Read(p)
	if err = cmp.Or(context.Cause(r.ctx), err); err != nil && !errors.Is(err, io.EOF) {
		err = refusal{err}
	}
	return n, err
}

func (f *FS) create(client *client, file string) (*gohdfs.FileWriter, error) {
	folder, err := client.Stat(path.Dir(file))
	if err != nil {
		return nil, err
	}
	if err := checkReplicated(folder); err != nil {
		return nil, err
	}
	defaults, err := client.ServerDefaults()
	if err != nil {
		return nil, err
	}
	// What the settings do not say, the NameNode does. Hadoop's "128m" is binary.
	copies, _ := strconv.Atoi(f.config.Site.Get("dfs.replication"))
	blockSize, err := humanize.ParseBytes(f.config.Site.Get("dfs.blocksize") + "i")
	if err != nil {
		blockSize, _ = strconv.ParseUint(f.config.Site.Get("dfs.blocksize"), 10, 63)
	}
	return client.CreateFile(file, cmp.Or(copies, defaults.Replication), cmp.Or(int64(blockSize), defaults.BlockSize), 0o666&^f.umask)
}

// MkdirAll implements storage.FS.
func (f *FS) MkdirAll(ctx context.Context, folder string) error {
	return f.MkdirMode(ctx, folder, fs.ModePerm&^f.umask)
}

// MkdirMode implements storage.FS.
func (f *FS) MkdirMode(ctx context.Context, folder string, mode fs.FileMode) error {
	return f.with(ctx, func(client *client) error { return client.MkdirAll(folder, mode.Perm()) })
}

// Rename implements storage.FS, but replaces a file that is in the way.
func (f *FS) Rename(ctx context.Context, from, to string) error {
	return f.with(ctx, func(client *client) error { return client.Rename(from, to) })
}

// RemoveAll implements storage.FS.
func (f *FS) RemoveAll(ctx context.Context, path string) error {
	return f.with(ctx, func(client *client) error { return client.RemoveAll(path) })
}

// Remove implements storage.FS.
func (f *FS) Remove(ctx context.Context, path string) error {
	err := f.with(ctx, func(client *client) error { return client.Remove(path) })
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}

// Trash implements storage.FS. Files cannot leave an encryption zone, so each has a trash of its own.
func (f *FS) Trash(ctx context.Context, file string) (trash string, err error) {
	err = f.with(ctx, func(client *client) error {
		defaults, err := client.ServerDefaults()
		if err != nil || !f.config.KeepsTrash(defaults.TrashInterval) {
			return err
		}
		const encrypted = 2 // a flag of the file's status
		trash = path.Join("/user", f.config.User(), ".Trash")
		for folder := path.Dir(file); folder != "/"; folder = path.Dir(folder) {
			info, err := client.Stat(folder)
			if errors.Is(err, fs.ErrNotExist) || err == nil && statusOf(info).GetFlags()&encrypted == 0 {
				break
			} else if err != nil {
				return err
			}
			trash = path.Join(folder, ".Trash", f.config.User())
		}
		return nil
	})
	return trash, err
}
