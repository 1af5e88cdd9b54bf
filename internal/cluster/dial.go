package cluster

import (
	"bytes"
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net"
	"os"
	"strings"
	"time"

	"github.com/pavlo-v-chernykh/keystore-go/v4"
	"software.sslmate.com/src/go-pkcs12"

	"hiveport/internal/fault"
	"hiveport/internal/hadoop"
	"hiveport/internal/hadoop/kerberos"
	"hiveport/internal/hadoop/thrift"
)

// longestSilence is for a server that compiles a query, which over many partitions takes long, or looks for its next rows.
const longestSilence = time.Hour

// dial connects and logs in to the one server of an address. It waits for as long as ctx lasts.
func (a *Address) dial(ctx context.Context, config *hadoop.Config) (*thrift.Conn, error) {
	security, err := a.tlsConfig()
	if err != nil {
		return nil, err
	}
	login := &thrift.SASL{User: cmp.Or(a.parameters["user"], config.User()), Password: cmp.Or(a.parameters["password"], "anonymous")}
	if principal := a.parameters["principal"]; principal != "" {
		login = &thrift.SASL{Login: config.Kerberos, Service: kerberos.Service(principal, a.hosts[0]),
			Protection: strings.ToLower(a.parameters["saslQop"])}
	}
	if a.is("transportMode", "http") {
		return thrift.NewConn(a.newPoster(security, login), thrift.Options{})
	}
	if a.is("auth", "noSasl") {
		login = nil
	}
	socket, err := hadoop.Dialer(longestSilence)(ctx, "tcp", a.hosts[0])
	if err != nil {
		return nil, err
	}
	raw := socket
	defer context.AfterFunc(ctx, func() { _ = raw.Close() })()
	if security != nil {
		socket = tls.Client(socket, security)
	}
	conn, err := thrift.NewConn(socket, thrift.Options{SASL: login})
	if err != nil {
		_ = socket.Close()
	}
	return conn, err
}

// explainLogin adds the likely repair to a failure to open a session.
func (a *Address) explainLogin(ctx context.Context, err error) error {
	_, untrusted := errors.AsType[*tls.CertificateVerificationError](err)
	_, plain := errors.AsType[tls.RecordHeaderError](err)
	cause, broken := errors.AsType[*net.OpError](err)
	switch {
	case ctx.Err() != nil:
		return context.Cause(ctx)
	case untrusted:
		err = fmt.Errorf("%w: add ;sslTrustStore=FILE to the URL, or set SSL_CERT_FILE", err)
	case plain:
		err = errors.New("it does not speak TLS: leave out ssl=true")
	case errors.Is(err, thrift.ErrDenied) && a.is("principal", ""):
		err = fmt.Errorf("%w\ngive ;user=NAME in the URL and the password in HIVEPORT_ENGINE_PASSWORD or, for Kerberos, ;principal=hive/_HOST", err)
	case broken && cause.Op == "dial":
		err = fault.Temporary.Errorf("%w", cause)
	case errors.Is(err, thrift.ErrNoSASL), errors.Is(err, errLost):
		err = fault.Other.Errorf("%w\ncheck ssl, transportMode and auth in the URL", err)
	}
	return fmt.Errorf("the engine at %s: %w", a.hosts[0], err)
}

// tlsConfig is nil for plain TCP.
func (a *Address) tlsConfig() (*tls.Config, error) {
	if !a.is("ssl", "true") {
		return nil, nil
	}
	host, _, _ := net.SplitHostPort(a.hosts[0])
	config, file := &tls.Config{ServerName: host}, a.parameters["sslTrustStore"]
	if file == "" {
		return config, nil
	}
	content, err := os.ReadFile(file)
	if err == nil {
		config.RootCAs, err = readTrustStore(content, a.parameters["trustStorePassword"])
	}
	if err != nil {
		return nil, fault.Usage.Errorf("sslTrustStore %s: %w", file, err)
	}
	return config, nil
}

// readTrustStore reads PEM, or either of the formats of Java's keytool.
func readTrustStore(content []byte, password string) (*x509.CertPool, error) {
	pool := x509.NewCertPool()
	if pool.AppendCertsFromPEM(content) {
		return pool, nil
	}
	decode := pkcs12.DecodeTrustStore
	if bytes.HasPrefix(content, []byte("\xfe\xed\xfe\xed")) {
		decode = decodeJKS
	}
	certificates, err := decode(content, password)
	if err != nil {
		return nil, fmt.Errorf("%w: it must be PEM, or JKS or PKCS #12 with its trustStorePassword", err)
	}
	for _, certificate := range certificates {
		pool.AddCert(certificate)
	}
	return pool, nil
}

func decodeJKS(content []byte, password string) ([]*x509.Certificate, error) {
	store := keystore.New()
	if err := store.Load(bytes.NewReader(content), []byte(password)); err != nil {
		return nil, err
	}
	var all []*x509.Certificate
	for _, alias := range store.Aliases() {
		entry, _ := store.GetTrustedCertificateEntry(alias) // a private key has none
		// A copy of Java's own store holds old certificates that Go refuses.
		if certificate, err := x509.ParseCertificate(entry.Certificate.Content); err == nil {
			all = append(all, certificate)
		}
	}
	return all, nil
}
