// Package hadoop holds what the clients of HDFS and of the metastore share: settings, identity, dialling and errors.
package hadoop

import (
	"cmp"
	"io/fs"
	"os"
	"os/user"
	"strconv"

	"hiveport/internal/fault"
	"hiveport/internal/hadoop/kerberos"
)

// Config says how to reach a cluster, and as whom.
type Config struct {
	Site     Site
	Kerberos *kerberos.Login // used when the settings or a server ask for it
	Retries  int
	// TokenFile, if set, holds the delegation tokens that a task on the cluster has in the place of a ticket.
	TokenFile string
}

// IsSecure reports whether the settings ask for Kerberos.
func (c *Config) IsSecure() bool { return c.Site.Is("hadoop.security.authentication", "kerberos") }

// User returns the name by which the cluster knows the user.
func (c *Config) User() string {
	if c.IsSecure() || c.Kerberos.IsActive() {
		if client, err := c.Kerberos.Client(); err == nil { // otherwise the next call says what is wrong
			return client.Credentials.CName().NameString[0]
		}
	}
	if name := os.Getenv("HADOOP_USER_NAME"); name != "" {
		return name
	}
	if current, err := user.Current(); err == nil {
		return current.Username
	}
	return os.Getenv("USER")
}

// Umask returns the permissions that new files and folders go without.
func (c *Config) Umask() (fs.FileMode, error) {
	const key = "fs.permissions.umask-mode"
	mask, err := strconv.ParseUint(cmp.Or(c.Site.Get(key), "022"), 8, 9)
	if err != nil {
		return 0, fault.Usage.Errorf("%s is %q: write it in octal, as 022", key, c.Site.Get(key))
	}
	return fs.FileMode(mask), nil
}

// KeepsTrash reports whether deleted files go to the trash, given the interval that the NameNode names.
func (c *Config) KeepsTrash(serverInterval int64) bool {
	interval, _ := strconv.ParseFloat(c.Site.Get("fs.trash.interval"), 64) // unset is none
	return serverInterval > 0 || interval > 0
}
