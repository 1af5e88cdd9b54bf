// Package webhdfs speaks to WebHDFS and to HttpFS, using only what means the same to both.
// Each call is tried once: package remote repeats them.
package webhdfs

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"net/url"
	"os"
	"path"
	"strconv"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"hiveport/internal/hadoop"
	"hiveport/internal/storage"
)

// FS is one cluster.
type FS struct {
	config    *hadoop.Config
	scheme    string
	addresses []string
	user      string
	umask     fs.FileMode
	transport *http.Transport

	active  atomic.Int32 // which address answered last
	secure  atomic.Bool  // a server has asked for Kerberos
	cookies sync.Map     // by address
}

// New returns the cluster behind these servers, without dialling any. scheme is "http" or "https".
func New(config *hadoop.Config, scheme string, addresses []string) (*FS, error) {
	umask, err := config.Umask()
	return &FS{config: config, scheme: scheme, addresses: addresses, user: config.User(), umask: umask,
		transport: &http.Transport{DialContext: hadoop.Dialer(config.Timeout("dfs.webhdfs.socket.read-timeout", time.Second, 2*time.Minute)),
			DisableCompression: true, MaxIdleConnsPerHost: 64, ReadBufferSize: 256 << 10, WriteBufferSize: 64 << 10}}, err
}

// Close hangs up.
func (f *FS) Close() { f.transport.CloseIdleConnections() }

// op returns the query of an operation, given its name and pairs of parameter and value.
func op(name string, pairs ...string) url.Values {
	query := url.Values{"op": {name}}
	for i := 0; i < len(pairs); i += 2 {
		query.Set(pairs[i], pairs[i+1])
	}
	return query
}

type fileStatus struct {
	PathSuffix, Type, Permission string
	Owner, Group                 string
	Replication                  int
	Length, ModificationTime     int64
	FileID                       uint64
}

func (s fileStatus) entry(name string) storage.Entry {
	mode, _ := strconv.ParseUint(s.Permission, 8, 32) // every server sends it
	return storage.Entry{Name: name, Size: s.Length, Modified: time.UnixMilli(s.ModificationTime), IsFolder: s.Type == "DIRECTORY",
		Mode: fs.FileMode(mode).Perm(), ID: s.FileID, Owner: s.Owner, Group: s.Group, Replicas: s.Replication}
}

var errStrange = errors.New("the server does not answer as WebHDFS does")

// Stat implements storage.FS.
func (f *FS) Stat(ctx context.Context, file string) (storage.Entry, error) {
	var answer struct{ FileStatus fileStatus }
	err := f.call(ctx, http.MethodGet, file, op("GETFILESTATUS"), &answer)
	if err == nil && answer.FileStatus.Type == "" {
		err = errStrange
	}
	return answer.FileStatus.entry(path.Base(file)), err
}

// List implements storage.FS. The plain listing is whole on every server, while the paged one is not understood by all.
func (f *FS) List(ctx context.Context, folder string) ([]storage.Entry, error) {
	var answer struct {
		FileStatuses *struct{ FileStatus []fileStatus }
	}
	if err := f.call(ctx, http.MethodGet, folder, op("LISTSTATUS"), &answer); err != nil {
		return nil, err
	}
	if answer.FileStatuses == nil {
		return nil, errStrange
	}
	var entries []storage.Entry
	for _, status := range answer.FileStatuses.FileStatus {
		if status.PathSuffix == "" { // a file lists itself
			return nil, syscall.ENOTDIR
		}
		entries = append(entries, status.entry(status.PathSuffix))
	}
	return entries, nil
}

// withMode adds permissions to a query. Under a default ACL the server uses those without the umask.
func (f *FS) withMode(query url.Values, mode fs.FileMode) url.Values {
	query.Set("permission", octal(mode&^f.umask))
	query.Set("unmaskedpermission", octal(mode))
	return query
}

func octal(mode fs.FileMode) string { return strconv.FormatUint(uint64(mode.Perm()), 8) }

// Put implements storage.FS. The file goes in one piece, without a pause in which the server could hang up.
func (f *FS) Put(ctx context.Context, from storage.Upload, path string) error {
	in, err := os.Open(from.Path)
	if err != nil {
		return err
	}
	defer in.Close()
	info, err := in.Stat()
	if err != nil {
		return err
	}
	query := f.withMode(op("CREATE", "overwrite", "false"), 0o666) // HttpFS overwrites unless told not to
	response, err := f.request(ctx, http.MethodPut, path, query, io.NewSectionReader(in, 0, info.Size()))
	if err == nil {
		discard(response)
	}
	return err
}

// succeeds makes a request whose answer is true or false.
func (f *FS) succeeds(ctx context.Context, method, path string, query url.Values) (bool, error) {
	var answer struct{ Boolean *bool }
	if err := f.call(ctx, method, path, query, &answer); err != nil {
		return false, err
	} else if answer.Boolean == nil {
		return false, errStrange
	}
	return *answer.Boolean, nil
}

var errDeclined = errors.New("the server declined without saying why")

// MkdirAll implements storage.FS.
func (f *FS) MkdirAll(ctx context.Context, folder string) error {
	return f.mkdirs(ctx, folder, fs.ModePerm)
}

func (f *FS) mkdirs(ctx context.Context, folder string, mode fs.FileMode) error {
	made, err := f.succeeds(ctx, http.MethodPut, folder, f.withMode(op("MKDIRS"), mode))
	if err == nil && !made {
		return errDeclined
	}
	return err
}

// MkdirMode implements storage.FS. HttpFS applies a umask of its own, so it takes two steps.
func (f *FS) MkdirMode(ctx context.Context, folder string, mode fs.FileMode) error {
	if err := f.mkdirs(ctx, folder, mode); err != nil {
		return err
	}
	return f.call(ctx, http.MethodPut, folder, op("SETPERMISSION", "permission", octal(mode)), nil)
}

// Rename implements storage.FS, but moves into a folder that is in the way.
func (f *FS) Rename(ctx context.Context, from, to string) error {
	if renamed, err := f.succeeds(ctx, http.MethodPut, from, op("RENAME", "destination", to)); renamed || err != nil {
		return err
	}
	for _, needed := range []string{from, path.Dir(to)} {
		if _, err := f.Stat(ctx, needed); err != nil {
			return err
		}
	}
	if _, err := f.Stat(ctx, to); err == nil {
		return fs.ErrExist
	}
	return errDeclined
}

// RemoveAll implements storage.FS.
func (f *FS) RemoveAll(ctx context.Context, path string) error { return f.remove(ctx, path, true) }

// Remove implements storage.FS.
func (f *FS) Remove(ctx context.Context, path string) error { return f.remove(ctx, path, false) }

func (f *FS) remove(ctx context.Context, path string, recursive bool) error {
	_, err := f.succeeds(ctx, http.MethodDelete, path, op("DELETE", "recursive", fmt.Sprint(recursive))) // false if it is missing
	return err
}

// Trash implements storage.FS. A server too old to say is taken to keep one, in the usual place.
func (f *FS) Trash(ctx context.Context, file string) (string, error) {
	var defaults struct{ FsServerDefaults struct{ TrashInterval int64 } }
	err := f.call(ctx, http.MethodGet, "/", op("GETSERVERDEFAULTS"), &defaults)
	if !errors.Is(err, errors.ErrUnsupported) && (err != nil || !f.config.KeepsTrash(defaults.FsServerDefaults.TrashInterval)) {
		return "", err
	}
	var trash struct{ Path string }
	if err = f.call(ctx, http.MethodGet, file, op("GETTRASHROOT"), &trash); errors.Is(err, errors.ErrUnsupported) {
		return path.Join("/user", f.config.User(), ".Trash"), nil
	}
	return trash.Path, err
}
