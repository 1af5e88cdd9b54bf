package hdfs

import (
	"context"
	"io/fs"
	"net"

	gohdfs "github.com/colinmarc/hdfs/v2"
)

// These let another service work on the user's files.

// Chmod sets the permissions of a file.
func (f *FS) Chmod(ctx context.Context, path string, mode fs.FileMode) error {
	return f.with(ctx, func(client *client) error { return client.Chmod(path, mode) })
}

// Delegate returns a token with which a Java client of hdfs://authority acts as the user.
func (f *FS) Delegate(ctx context.Context, authority string) (token *gohdfs.Token, err error) {
	err = f.with(ctx, func(client *client) error {
		token, err = client.GetDelegationToken("")
		return err
	})
	if err != nil {
		return nil, err
	}
	// Java picks its token by the name that it has for the NameNode.
	switch site := f.config.Site; {
	case site.Get("dfs.ha.namenodes."+authority) != "":
		token.Service = "ha-hdfs:" + authority
	case site.Is("hadoop.security.token.service.use_ip", "false"):
		token.Service = f.addresses[0]
	default:
		address, err := net.ResolveTCPAddr("tcp", f.addresses[0])
		if err != nil {
			return nil, err
		}
		token.Service = address.String()
	}
	return token, nil
}

// Revoke ends a token's life.
func (f *FS) Revoke(ctx context.Context, token *gohdfs.Token) error {
	return f.with(ctx, func(client *client) error { return client.CancelDelegationToken(token) })
}
