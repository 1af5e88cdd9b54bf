package zookeeper

import (
	"testing"
	"time"

	"hiveport/internal/fault"
	"hiveport/test/servers"
)

func TestServersThatHangArePassedOverAndThenGivenUp(t *testing.T) {
	quorum := []*servers.Mute{servers.NewMute(t, ""), servers.NewMute(t, "\x00\x00\x00\x25 half a greeting")}
	// A round of the quorum ends in an error; on a busy machine the time may be up first, and so another is begun.
	servers.Await(t, func() error {
		session, err := open(t.Context(), []string{quorum[0].Address, quorum[1].Address}, 200*time.Millisecond)
		servers.Must(t, err)
		defer session.Close()
		before := [2]int{quorum[0].Callers(), quorum[1].Callers()}
		if _, err = session.Get("/hbase"); fault.KindOf(err) != fault.Temporary {
			t.Fatalf("got %v", err)
		} else if quorum[0].Callers() == before[0] || quorum[1].Callers() == before[1] {
			return err
		}
		return nil
	})
}
