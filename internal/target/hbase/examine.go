package hbase

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"

	"hiveport/internal/target"
)

// Examine says what is at an address, or why it could take no load. It writes nothing, and tries nothing twice.
func Examine(ctx context.Context, address target.Address, env *Env) (string, error) {
	if address.Scheme == FilesScheme {
		d, err := newFolder(address, false, env)
		if err != nil {
			return "", err
		}
		entries, err := d.visible(ctx)
		return "a folder with " + english.Plural(len(entries), "entry", "entries"), env.explain(d.place, err)
	}
	t, err := newTable(address, &Options{}, env)
	if err != nil {
		return "", err
	}
	defer t.close()
	if err := t.describe(ctx); err != nil || t.families == nil {
		return "a table that a push would create", err
	}
	if err := t.checkEnabled(ctx); err != nil {
		return "", err
	}
	regions, err := t.client.Regions(ctx, t.name)
	return fmt.Sprintf("a table with %s and the %s %s", english.Plural(len(regions), "region", ""),
		english.PluralWord(len(t.families), "family", "families"), strings.Join(slices.Sorted(maps.Keys(t.families)), ", ")), err
}
