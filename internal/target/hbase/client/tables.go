package client

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"hiveport/internal/fault"
)

// DefaultNamespace holds the tables whose names have none.
const DefaultNamespace = "default"

// TableName names a table.
type TableName struct{ Namespace, Name string }

func (t TableName) String() string {
	if t.Namespace == DefaultNamespace {
		return t.Name
	}
	return t.Namespace + ":" + t.Name
}

func (t TableName) message() message { return message{}.WithText(1, t.Namespace).WithText(2, t.Name) }

// Family is the settings of a column family, such as COMPRESSION.
type Family map[string]string

// Families returns a table's families by their names, or nil if there is no such table.
func (c *Client) Families(ctx context.Context, table TableName) (map[string]Family, error) {
	reply, err := c.callMaster(ctx, "GetTableDescriptors", message{}.With(1, table.message()))
	if threw(err, "TableNotFoundException", "NamespaceNotFoundException") {
		return nil, nil
	} else if err != nil || !reply.Has(1) {
		return nil, err
	}
	families := map[string]Family{}
	for _, family := range reply.Get(1).All(3) {
		const attributes, configuration = 2, 3
		families[family.Text(1)] = family.Pairs(attributes)
		maps.Copy(families[family.Text(1)], family.Pairs(configuration))
	}
	return families, nil
}

// Disabled reports whether a table is disabled, or about to be. HBase 1 does not tell.
func (c *Client) Disabled(ctx context.Context, table TableName) (bool, error) {
	reply, err := c.callMaster(ctx, "GetTableState", message{}.With(1, table.message()))
	if lacksMethod(err) {
		return false, nil
	}
	const disabled, disabling = 1, 2
	state := reply.Get(1).Int(1)
	return state == disabled || state == disabling, err
}

// CreateTable makes a table, and its namespace if need be. created is false if it is there already.
func (c *Client) CreateTable(ctx context.Context, table TableName, families map[string]Family, splits [][]byte) (created bool, err error) {
	schema := message{}.With(1, table.message())
	for _, name := range slices.Sorted(maps.Keys(families)) {
		family := message{}.WithText(1, name)
		for key, value := range families[name] {
			family = family.With(2, message{}.WithText(1, key).WithText(2, value))
		}
		schema = schema.With(3, family)
	}
	request := message{}.With(1, schema)
	for _, split := range splits {
		request = request.With(2, split)
	}
	if err = c.procedure(ctx, "CreateTable", request); threw(err, "NamespaceNotFoundException") {
		err = c.procedure(ctx, "CreateNamespace", message{}.With(1, message{}.WithText(1, table.Namespace)))
		if err == nil || threw(err, "NamespaceExistException") {
			err = c.procedure(ctx, "CreateTable", request)
		}
	}
	if threw(err, "TableExistsException") {
		return false, nil
	}
	return err == nil, err
}

// longestProcedure is how long HBase's own client waits. One is stuck for as long as no region server is up.
const longestProcedure = 10 * time.Minute

// procedure calls a method of the master that goes on after its reply, and waits for its end.
func (c *Client) procedure(ctx context.Context, method string, request message) error {
	ctx, cancel := context.WithTimeoutCause(ctx, longestProcedure,
		fault.Temporary.Errorf("HBase has not finished %s after %s: see the procedures on its master's page", method, longestProcedure))
	defer cancel()
	started, err := c.callMaster(ctx, method, request)
	for pause := 10 * time.Millisecond; err == nil && started.Has(1); pause = min(pause+pause/16, time.Second) {
		const running = 1
		var result message
		if result, err = c.callMaster(ctx, "getProcedureResult", message{}.WithInt(1, started.Int(1))); err != nil {
			break
		} else if thrown := result.Get(5).Get(2); result.Has(5) {
			return fmt.Errorf("%s: %w", method, &Exception{Server: "the master", Class: thrown.Text(1), Trace: thrown.Text(2)})
		} else if result.Int(1) != running {
			break
		}
		err = fault.Sleep(ctx, pause)
	}
	return err
}
