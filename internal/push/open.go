package push

import (
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"os"
	"strings"
	"time"

	"hiveport/internal/fault"
	"hiveport/internal/target"
	"hiveport/internal/target/hbase"
	"hiveport/internal/target/memcached"
	"hiveport/internal/target/redis"
)

const memcacheScheme = "memcache"

// ParseTarget reads a target's URL.
func ParseTarget(url string) (target.Address, error) {
	if hbase.Handles(url) {
		return hbase.ParseAddress(url)
	}
	return target.ParseAddress(url, map[string]int{
		"redis": 6379, "rediss": 6379, "tair": 6379, "tairs": 6379, memcacheScheme: 11211,
	})
}

// defaultShape is what rows with so many value columns become when --as is not given.
func defaultShape(address target.Address, values int) target.Shape {
	switch {
	case address.Scheme != memcacheScheme:
		return target.Hash
	case values == 1:
		return target.String
	default:
		return target.JSON
	}
}

// openTarget does not connect.
func (r *run) openTarget() (err error) {
	if hbase.Handles(r.job.Address.Scheme) {
		return r.openHBase()
	}
	r.target, err = r.env.openCache(r.job.Address, r.options)
	return err
}

// Examine connects to a target as a push would, and says what it is and how many keys it has evicted. It writes nothing.
func (e *Env) Examine(ctx context.Context, address target.Address, o Options) (about string, evictions int64, err error) {
	if hbase.Handles(address.Scheme) {
		mounts, err := e.Mounts()
		if err == nil {
			about, err = hbase.Examine(ctx, address, &hbase.Env{Mounts: mounts, Notice: e.Notice})
		}
		return about, 0, err
	}
	o.As = defaultShape(address, 1)
	cache, err := e.openCache(address, &o)
	if err == nil {
		err = cache.Connect(ctx)
	}
	if err != nil {
		return "", 0, err
	}
	layout, err := cache.Inspect(ctx)
	if err != nil {
		return "", 0, err
	}
	return "with " + plural(int64(len(layout.Stamps)), "server", "servers"), layout.Evictions, nil
}

func (e *Env) openCache(address target.Address, o *Options) (target.Target, error) {
	config := target.Config{
		Address: address, Shape: o.As, Replace: o.Replace, TTL: time.Duration(o.TTL), Prefix: o.Prefix, NoRestore: o.NoRestore,
	}
	var err error
	if address.Scheme == "rediss" || address.Scheme == "tairs" {
		config.TLS, err = tlsConfig(o)
	} else if o.TLSCA != "" || o.TLSCert != "" {
		err = fault.Usage.Errorf("the --tls flags need a rediss:// or tairs:// target")
	}
	if err != nil {
		return nil, err
	}
	if config.Address, err = e.withPasswords(address, o); err != nil {
		return nil, err
	}
	if address.Scheme == memcacheScheme {
		return memcached.New(config)
	}
	return redis.New(config)
}

// withPasswords adds those that the URL does not give.
func (e *Env) withPasswords(address target.Address, o *Options) (target.Address, error) {
	if address.Password == "" && o.PasswordFile != "" {
		content, err := os.ReadFile(o.PasswordFile)
		if err != nil {
			return address, fault.Usage.Errorf("--password-file: %w", err)
		}
		address.Password = strings.TrimRight(string(content), "\r\n")
	}
	if address.Scheme == memcacheScheme {
		address.Password = cmp.Or(address.Password, e.Secret("memcache-password"))
	} else {
		address.Password, address.SentinelPassword = cmp.Or(address.Password, e.Secret("redis-password")), e.Secret("sentinel-password")
	}
	return address, nil
}

func tlsConfig(o *Options) (*tls.Config, error) {
	config := &tls.Config{}
	if o.TLSCA != "" {
		authorities, err := os.ReadFile(o.TLSCA)
		if err != nil {
			return nil, fault.Usage.Errorf("--tls-ca: %w", err)
		}
		if config.RootCAs = x509.NewCertPool(); !config.RootCAs.AppendCertsFromPEM(authorities) {
			return nil, fault.Usage.Errorf("--tls-ca: %s holds no PEM certificate", o.TLSCA)
		}
	}
	if o.TLSCert != "" {
		certificate, err := tls.LoadX509KeyPair(o.TLSCert, o.TLSKey)
		if err != nil {
			return nil, fault.Usage.Errorf("--tls-cert: %w", err)
		}
		config.Certificates = []tls.Certificate{certificate}
	}
	return config, nil
}
