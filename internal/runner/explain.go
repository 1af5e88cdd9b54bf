package runner

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/dustin/go-humanize/english"

	"hiveport/internal/catalog"
	"hiveport/internal/fault"
	"hiveport/internal/hql/syntax"
	"hiveport/internal/plan"
	"hiveport/internal/table"
)

// step is one thing that a statement would do.
type step struct {
	Action     string                   `json:"action"`
	Object     string                   `json:"object"`
	Partitions []table.ScannedPartition `json:"partitions,omitempty"`

	table *catalog.Table // that is read
}

// explain compiles a statement and lists the files that it would read. It opens none, and starts no script or push.
func (s *Session) explain(ctx context.Context, st *syntax.Explain) error {
	if err := s.openEngine(); err != nil { // which picks the partitions
		return err
	}
	steps, err := s.stepsOf(ctx, st.Statement)
	if err != nil {
		return err
	}
	var document any = map[string]any{"steps": steps}
	if st.Dependency {
		document = dependencies(steps)
	} else if !st.Formatted {
		return s.printList("Explain", stepLines(steps))
	}
	text, err := json.Marshal(document)
	if err != nil {
		return err
	}
	return s.printList("Explain", []string{string(text)})
}

func (s *Session) stepsOf(ctx context.Context, statement syntax.Statement) ([]step, error) {
	switch st := statement.(type) {
	case *syntax.Query:
		return s.stepsOfQuery(ctx, st, step{Action: "print", Object: "the rows"})
	case *syntax.Insert, *syntax.InsertDirectory, *syntax.MultiInsert:
		return s.stepsOfInserts(ctx, st)
	case *syntax.CreateTable:
		if st.As != nil {
			return s.stepsOfQuery(ctx, st.As, step{Action: "create", Object: "table " + s.databaseOf(st.Table).Text + "." + st.Table.Name})
		}
	}
	return nil, statement.Unsupported("EXPLAIN of a statement without a query")
}

func (s *Session) stepsOfQuery(ctx context.Context, st *syntax.Query, last step) ([]step, error) {
	query, err := s.compile(ctx, st)
	if err != nil {
		return nil, err
	}
	steps, err := s.appendSteps(ctx, nil, query)
	return append(steps, last), err
}

func (s *Session) stepsOfInserts(ctx context.Context, st syntax.Statement) (steps []step, err error) {
	source, jobs, err := s.planInserts(ctx, st)
	if err == nil && source != nil {
		steps, err = s.appendSteps(ctx, steps, source.Query)
	}
	for i := 0; i < len(jobs) && err == nil; i++ {
		t, static := jobs[i].table, jobs[i].options.Static
		write := step{Action: "append to", Object: table.Name(t)}
		if jobs[i].options.Overwrite {
			write.Action = "overwrite"
		}
		if len(static) > 0 {
			write.Object += " partition " + catalog.PartitionName(t.PartitionKeys[:len(static)], static)
		}
		steps, err = s.appendSteps(ctx, steps, jobs[i].query)
		steps = append(steps, write)
	}
	return steps, err
}

func (s *Session) appendSteps(ctx context.Context, steps []step, query *plan.Query) (_ []step, err error) {
	for _, scan := range query.Scans {
		if scan.Script != nil {
			if steps, err = s.appendSteps(ctx, steps, scan.Script.Input); err != nil {
				return nil, err
			}
			steps = append(steps, step{Action: "run script", Object: fault.Redact(scan.Script.Command)})
		}
		if scan.Table == nil {
			continue
		}
		files, err := s.listFiles(ctx, scan, s.tableEnv())
		if err != nil {
			return nil, err
		}
		steps = append(steps, step{Action: "read", Object: table.Name(scan.Table), Partitions: files.Partitions(), table: scan.Table})
	}
	for _, call := range query.Pushes {
		steps = append(steps, step{Action: "push to", Object: fault.Redact(redisURL(call.Address))})
	}
	return steps, nil
}

func stepLines(steps []step) (lines []string) {
	for _, step := range steps {
		var details []string
		var files, bytes int64
		for _, partition := range step.Partitions {
			indent := "  "
			if partition.Name != "" {
				details, indent = append(details, "  partition "+partition.Name), "    "
			}
			for _, file := range partition.Files {
				details = append(details, fmt.Sprintf("%s%s (%s)", indent, file.Location, plainCount(file.Bytes, "byte")))
				files, bytes = files+1, bytes+file.Bytes
			}
		}
		line := step.Action + " " + step.Object
		if step.table != nil {
			if line += ": "; len(step.table.PartitionKeys) > 0 {
				line += plainCount(len(step.Partitions), "partition") + ", "
			}
			line += plainCount(files, "file") + ", " + plainCount(bytes, "byte")
		}
		lines = append(append(lines, line), details...)
	}
	return lines
}

// dependencies is Hive's answer to EXPLAIN DEPENDENCY.
func dependencies(steps []step) any {
	tables, partitions, seen := []map[string]string{}, []map[string]string{}, map[string]bool{}
	for _, step := range slices.DeleteFunc(steps, func(s step) bool { return s.table == nil }) {
		name := step.table.Database + "@" + step.table.Name
		if !seen[name] {
			seen[name], tables = true, append(tables, map[string]string{"tablename": name, "tabletype": tableType(step.table)})
		}
		for _, partition := range step.Partitions {
			if full := name + "@" + partition.Name; partition.Name != "" && !seen[full] {
				seen[full], partitions = true, append(partitions, map[string]string{"partitionName": full})
			}
		}
	}
	return struct {
		Tables     any `json:"input_tables"`
		Partitions any `json:"input_partitions"`
	}{tables, partitions}
}

// plainCount puts no commas in the number, since programs read it.
func plainCount[N int | int64](n N, noun string) string {
	return fmt.Sprint(n, " ", english.PluralWord(int(n), noun, ""))
}
