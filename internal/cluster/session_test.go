package cluster

import (
	"context"
	"net"
	"strings"
	"testing"
	"time"

	wire "github.com/apache/thrift/lib/go/thrift"

	"hiveport/internal/fault"
	"hiveport/internal/hadoop"
	"hiveport/internal/hadoop/kerberos"
	"hiveport/internal/hadoop/thrift"
	"hiveport/internal/storage/mount"
	"hiveport/test/servers"
)

var impatient = Env{Mounts: &mount.Table{Config: &hadoop.Config{Kerberos: &kerberos.Login{}}}, patience: 50 * time.Millisecond}

func wantSilence(t *testing.T, what string, err error) {
	t.Helper()
	if fault.KindOf(err) != fault.Temporary || !strings.Contains(err.Error(), "has not answered") {
		t.Errorf("%s: got %v", what, err)
	}
}

func TestLoginToAServerThatHangsEnds(t *testing.T) {
	const saslComplete = "\x05\x00\x00\x00\x00"
	for _, c := range [][2]string{{"", ""}, {"", saslComplete}, {";ssl=true", ""}, {";auth=noSasl", "\x80\x01\x00\x02"}, {";transportMode=http", ""}} {
		address, err := ParseAddress("hive2://" + servers.NewMute(t, c[1]).Address + "/" + c[0])
		servers.Must(t, err)
		_, err = Open(t.Context(), address, impatient)
		wantSilence(t, c[0]+c[1], err)
	}
}

func TestStatementOnAServerThatHangsEnds(t *testing.T) {
	accepted := wire.NewTMemoryBuffer()
	servers.Must(t, wire.NewTBinaryProtocolConf(accepted, nil).WriteMessageBegin(context.Background(), "ExecuteStatement", wire.REPLY, 0))
	socket, err := net.Dial("tcp", servers.NewMute(t, accepted.String()+"\x00").Address) // an empty result
	servers.Must(t, err)
	s := &Session{env: impatient, handle: thrift.Struct{}}
	s.conn, err = thrift.NewConn(socket, thrift.Options{})
	servers.Must(t, err)
	wantSilence(t, "asking after it", s.exec(t.Context(), "select 1"))
}

func TestLoginWhoseTimeIsUpBeforeItConnectsEnds(t *testing.T) {
	address, err := ParseAddress("hive2://" + servers.NewMute(t, "").Address)
	servers.Must(t, err)
	env := impatient
	env.patience = time.Nanosecond
	_, err = Open(t.Context(), address, env)
	wantSilence(t, "dialling", err)
}
