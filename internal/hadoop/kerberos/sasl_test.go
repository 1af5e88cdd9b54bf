package kerberos

import (
	"bytes"
	"errors"
	"io"
	"testing"

	"github.com/jcmturner/gokrb5/v8/crypto"
	"github.com/jcmturner/gokrb5/v8/gssapi"
	"github.com/jcmturner/gokrb5/v8/iana/etypeID"
	"github.com/jcmturner/gokrb5/v8/iana/keyusage"
	"github.com/jcmturner/gokrb5/v8/types"
)

func TestSignedStream(t *testing.T) {
	key := types.EncryptionKey{KeyType: etypeID.AES128_CTS_HMAC_SHA1_96, KeyValue: make([]byte, 16)}
	var in, out bytes.Buffer
	for number, text := range []string{"one ", "", "two"} {
		const fromAcceptor = 1
		token := gssapi.WrapToken{Flags: fromAcceptor, EC: 12, SndSeqNum: uint64(number), Payload: []byte(text)}
		unsigned := token.SetCheckSum(key, keyusage.GSSAPI_ACCEPTOR_SEAL)
		wrapped, err := token.Marshal()
		if err := errors.Join(unsigned, err); err != nil {
			t.Fatal(err)
		}
		in.Write(Frame(wrapped))
	}
	s := (&Context{key: key, cipher: crypto.Aes128CtsHmacSha96{}, protection: withIntegrity}).Stream(&in, &out)
	if got, err := io.ReadAll(s); string(got) != "one two" || err != nil {
		t.Errorf("read %q and %v", got, err)
	}
	n, unwritten := s.Write([]byte("three"))
	wrapped, unread := ReadFrame(&out)
	var token gssapi.WrapToken
	if err := errors.Join(unwritten, unread, token.Unmarshal(wrapped, false)); err != nil {
		t.Fatal(err)
	}
	if _, err := token.Verify(key, keyusage.GSSAPI_INITIATOR_SEAL); err != nil || n != 5 || string(token.Payload) != "three" {
		t.Errorf("wrote %d bytes, which arrived as %q and %v", n, token.Payload, err)
	}
}

// FuzzStream wants nothing to come out of frames that the service has not signed.
func FuzzStream(f *testing.F) {
	for _, flags := range []byte{1, 1 | sealed} {
		f.Add(Frame(append([]byte{5, 4, flags, 0xff, 0, 12, 0, 0}, make([]byte, 80)...)))
	}
	f.Fuzz(func(t *testing.T, frames []byte) {
		c := &Context{key: types.EncryptionKey{KeyType: etypeID.AES128_CTS_HMAC_SHA1_96, KeyValue: make([]byte, 16)},
			cipher: crypto.Aes128CtsHmacSha96{}, protection: withPrivacy}
		if got, _ := io.ReadAll(c.Stream(bytes.NewReader(frames), io.Discard)); len(got) > 0 {
			t.Errorf("accepted %q", got)
		}
	})
}
