package table

import (
	"context"
	"slices"
	"strings"

	"hiveport/internal/catalog"
	"hiveport/internal/column"
	"hiveport/internal/fault"
)

// spellings finds a partition whose value is registered in other digits, such as 900.00 for 900 or 01 for 1.
// It holds the registered names by their normal ones, and is empty for a table whose keys are all text.
type spellings struct {
	table *catalog.Table
	names map[string][]string
}

func (w *Warehouse) spellings(ctx context.Context, t *catalog.Table) (spellings, error) {
	s := spellings{t, map[string][]string{}}
	if !slices.ContainsFunc(t.PartitionKeys, func(key column.Field) bool { return !key.Type.Kind.IsText() }) {
		return s, nil
	}
	names, err := w.Catalog.PartitionNames(ctx, t)
	for _, name := range names {
		normal := NormalPartitionName(t, catalog.PartitionValues(name))
		if strings.Count(normal, catalog.DefaultPartition) == strings.Count(name, catalog.DefaultPartition) { // else a value is not of its type
			s.names[normal] = append(s.names[normal], name)
		}
	}
	return s, err
}

// of returns values as the catalog has them, if it has their partition.
func (s spellings) of(values []string) ([]string, error) {
	if len(s.names) == 0 {
		return values, nil
	}
	switch names := s.names[NormalPartitionName(s.table, values)]; len(names) {
	case 0:
		return values, nil
	case 1:
		return catalog.PartitionValues(names[0]), nil
	default:
		return nil, fault.Query.Errorf("partitions %s and %s of %s stand for the same values: copy their rows to another table, "+
			"drop them, and insert the rows again", names[0], names[1], s.table.FullName())
	}
}

// registeredNames returns the names that the partitions have in the catalog, or would get there.
func (w *Warehouse) registeredNames(ctx context.Context, t *catalog.Table, partitions []*catalog.Partition) ([]string, error) {
	known, err := w.spellings(ctx, t)
	names := make([]string, len(partitions))
	for i := 0; i < len(names) && err == nil; i++ {
		var values []string
		values, err = known.of(partitions[i].Values)
		names[i] = catalog.PartitionName(t.PartitionKeys, values)
	}
	return names, err
}

// HasPartition reports whether a partition of these values is registered.
func (w *Warehouse) HasPartition(ctx context.Context, t *catalog.Table, values []string) (bool, error) {
	names, err := w.registeredNames(ctx, t, []*catalog.Partition{{Values: values}})
	if err != nil {
		return false, err
	}
	present, err := w.Catalog.Partitions(ctx, t, names)
	return len(present) > 0, err
}

// NormalPartitionName names a partition by its values as their keys' types spell them.
func NormalPartitionName(t *catalog.Table, values []string) string {
	normal := make([]string, len(t.PartitionKeys))
	for i, key := range t.PartitionKeys {
		normal[i], _ = NormalPartitionValue(key.Type, values[i])
	}
	return catalog.PartitionName(t.PartitionKeys, normal)
}
