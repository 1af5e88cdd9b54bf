package runner

import (
	"context"
	"strings"

	"github.com/dustin/go-humanize/english"

	"hiveport/internal/catalog"
	"hiveport/internal/hql/syntax"
	"hiveport/internal/storage"
	"hiveport/internal/table"
)

func (s *Session) addPartitions(ctx context.Context, st *syntax.AddPartitions) error {
	t, err := s.findTable(ctx, st.Table)
	if err != nil {
		return err
	}
	var partitions []*catalog.Partition
	for _, written := range st.Partitions {
		values, err := partitionValues(t, written.PartitionSpec, len(t.PartitionKeys))
		if err != nil {
			return err
		}
		partition := table.NewPartition(t, values)
		if written.Location != "" {
			location := storage.ParseLocation(written.Location)
			if location.Scheme == "" && !strings.HasPrefix(location.Path, "/") { // Hive starts from the table's folder
				location = storage.ParseLocation(t.Location).Join(location.Path)
			} else if location, err = s.absolute(written.Location, false); err != nil {
				return err
			}
			partition.Location = location.String()
		}
		partitions = append(partitions, partition)
	}
	return s.warehouse.AddPartitions(ctx, t, partitions, st.IfNotExists)
}

func (s *Session) dropPartitions(ctx context.Context, st *syntax.DropPartitions) error {
	t, err := s.findTable(ctx, st.Table)
	if err != nil {
		return err
	}
	choose, err := matching(t, st.Partitions...)
	if err != nil {
		return err
	}
	dropped, err := s.warehouse.DropPartitions(ctx, t, choose, st.Purge)
	for _, name := range dropped {
		s.notef("Dropped the partition %s", name)
	}
	if err == nil && len(dropped) == 0 {
		return s.forgiveMissing(noSuchPartition(t, st.Partitions[0]), st.IfExists)
	}
	return err
}

func (s *Session) repair(ctx context.Context, st *syntax.Repair) error {
	t, err := s.findTable(ctx, st.Table)
	if err != nil {
		return err
	}
	survey, err := s.warehouse.Survey(ctx, t)
	if err != nil {
		return err
	}
	for _, stray := range survey.Strays {
		s.warnf("%s is not read: it is no partition of %s", stray, t.FullName())
	}
	unregistered, missing := "Not in the catalog", "Without a folder"
	if st.Add {
		unregistered, err = "Added the partition", s.warehouse.AddPartitions(ctx, t, survey.Unregistered, true)
	}
	if st.Drop && err == nil {
		missing = "Dropped the partition"
		kept := *t // a folder that has appeared since must not be deleted
		kept.External, kept.Properties = true, nil
		_, err = s.warehouse.DropPartitions(ctx, &kept, func([]string) ([]string, error) { return survey.Missing, nil }, false)
	}
	if err != nil {
		return err
	}
	for _, partition := range survey.Unregistered {
		s.notef("%s: %s", unregistered, catalog.PartitionName(t.PartitionKeys, partition.Values))
	}
	for _, name := range survey.Missing {
		s.notef("%s: %s", missing, name)
	}
	return nil
}

func (s *Session) loadData(ctx context.Context, st *syntax.LoadData) error {
	t, err := s.findTable(ctx, st.Table)
	if err != nil {
		return err
	}
	options := table.LoadOptions{Move: !st.Local, Overwrite: st.Overwrite}
	if options.From, err = s.absolute(st.Path.Text, st.Local); err != nil {
		return st.Path.Errorf("%v", err)
	}
	if st.Partition != nil {
		if options.Partition, err = partitionValues(t, st.Partition, len(t.PartitionKeys)); err != nil {
			return err
		}
	} else if len(t.PartitionKeys) > 0 {
		return st.Table.Errorf("table %s is partitioned", t.FullName()).Hintf("add PARTITION (%s='...')", t.PartitionKeys[0].Name)
	}
	files, err := s.warehouse.Load(ctx, t, s.tableEnv(), options)
	if err == nil {
		s.notef("Loaded %s into %s", english.Plural(files, "file", ""), t.FullName())
	}
	return err
}
