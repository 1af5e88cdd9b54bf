package client

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"net"
	"path"
	"strconv"
	"strings"

	"hiveport/internal/hadoop/zookeeper"
)

// locations are what a cluster publishes in ZooKeeper.
type locations struct{ cluster, master, meta string }

// ID returns the name that the cluster was given when it first started.
func (c *Client) ID(ctx context.Context) (string, error) {
	at, err := c.locate(ctx)
	if err != nil {
		return "", err
	}
	return at.cluster, nil
}

func (c *Client) locate(ctx context.Context) (at *locations, err error) {
	c.mu.Lock()
	at = c.located
	c.mu.Unlock()
	if at != nil {
		return at, nil
	}
	if at, err = c.askZooKeeper(ctx); err != nil {
		return nil, fmt.Errorf("ZooKeeper at %s: %w", strings.Join(c.config.Quorum, ","), err)
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.located = at
	return at, nil
}

func (c *Client) askZooKeeper(ctx context.Context) (*locations, error) {
	session, err := zookeeper.Open(ctx, c.config.Quorum)
	if err != nil {
		return nil, err
	}
	defer session.Close()
	var nodes []message
	for _, name := range []string{"hbaseid", "master", "meta-region-server"} {
		name = path.Join(c.config.Znode, name)
		data, err := session.Get(name)
		if errors.Is(err, zookeeper.ErrNoNode) && len(nodes) == 0 {
			return nil, fmt.Errorf("there is no HBase under %s: add ?znode=PATH to the URL, or set HBASE_CONF_DIR", c.config.Znode)
		} else if err != nil {
			return nil, err
		}
		node, ok := payload(data)
		if !ok {
			return nil, fmt.Errorf("%s is not as HBase writes it", name)
		}
		nodes = append(nodes, node)
	}
	return &locations{cluster: nodes[0].Text(1), master: serverAddress(nodes[1].Get(1)), meta: serverAddress(nodes[2].Get(1))}, nil
}

// payload returns the message of a node: 0xFF | length (4 bytes) | the name of its writer | "PBUF" | message.
func payload(data []byte) (message, bool) {
	if len(data) >= 5 && data[0] == 0xFF {
		data = data[min(uint64(len(data)), 5+uint64(binary.BigEndian.Uint32(data[1:]))):]
	}
	return bytes.CutPrefix(data, []byte("PBUF"))
}

func serverAddress(server message) string {
	return net.JoinHostPort(server.Text(1), strconv.FormatInt(server.Int(2), 10))
}
