package runner

import (
	"cmp"
	"context"
	"errors"
	"strings"

	"hiveport/internal/fault"
	"hiveport/internal/hql/syntax"
)

// ErrExit is what Run returns for QUIT or EXIT.
var ErrExit = errors.New("exit")

// Run runs a script's statements in order and stops at the first that fails. file names it in errors.
func (s *Session) Run(ctx context.Context, file, script string) error {
	sources, _ := syntax.Split(file, script)
	var ignored error
	for _, source := range sources {
		if s.Verbose {
			s.warnf("%s", fault.Redact(strings.TrimSpace(source.Text)))
		}
		err := s.runSource(ctx, source)
		if err == nil {
			err = context.Cause(ctx)
		}
		if err == nil {
			continue
		}
		if errors.Is(err, ErrExit) {
			return cmp.Or(ignored, err)
		}
		if !s.enabled("hive.cli.errors.ignore", false) || ctx.Err() != nil {
			return err
		}
		s.warnf("%s", fault.Redact(err.Error()))
		ignored = fault.KindOf(err).Errorf("the script went on after errors, as hive.cli.errors.ignore asks")
	}
	return ignored
}

func (s *Session) runSource(ctx context.Context, source syntax.Source) error {
	if s.engineAddress != nil {
		return s.runRemotely(ctx, source)
	}
	statement, err := s.parse(source)
	if err != nil {
		return err
	}
	return s.run(ctx, statement)
}

func (s *Session) parse(source syntax.Source) (statement syntax.Statement, err error) {
	if source.Text, err = s.substitute(source); err != nil {
		return nil, err
	}
	return syntax.Parse(source)
}

// run runs a statement. Those that need no catalog come first, and do not open it.
func (s *Session) run(ctx context.Context, statement syntax.Statement) error {
	switch statement.(type) {
	case *syntax.Query, *syntax.Insert, *syntax.InsertDirectory, *syntax.MultiInsert:
		if err := s.startEngine(); err != nil {
			return err
		}
	}
	switch st := statement.(type) {
	case *syntax.Query:
		return s.query(ctx, st)
	case *syntax.Set:
		return s.set(st)
	case *syntax.Reset:
		s.reset(st)
		return nil
	case *syntax.AddResource:
		return s.addResources(ctx, st)
	case *syntax.DeleteResources:
		s.deleteResources(st)
		return nil
	case *syntax.ListResources:
		return s.listResources(st)
	case *syntax.Reload:
		return nil // functions are looked up each time
	case *syntax.RunFile:
		return s.runFile(ctx, st)
	case *syntax.Shell:
		return s.shell(ctx, st)
	case *syntax.CreateFunction:
		return s.createFunction(ctx, st)
	case *syntax.DropFunction:
		return s.dropFunction(ctx, st)
	case *syntax.CreateMacro:
		return s.createMacro(ctx, st)
	case *syntax.DropMacro:
		return s.dropMacro(st)
	case *syntax.DescribeFunction:
		return s.describeFunction(ctx, st)
	case *syntax.Exit:
		return ErrExit
	}
	if _, err := s.openWarehouse(ctx); err != nil {
		return err
	}
	return s.runOnWarehouse(ctx, statement)
}

func (s *Session) runOnWarehouse(ctx context.Context, statement syntax.Statement) error {
	switch st := statement.(type) {
	case *syntax.CreateDatabase:
		return s.createDatabase(ctx, st)
	case *syntax.DropDatabase:
		return s.dropDatabase(ctx, st)
	case *syntax.AlterDatabase:
		return s.warehouse.Redefining(ctx, st.Name.Text, func() error { return s.alterDatabase(ctx, st) })
	case *syntax.Analyze:
		return s.analyze(ctx, st)
	case *syntax.DFS:
		return s.dfs(ctx, st)
	case *syntax.Use:
		return s.use(ctx, st)
	case *syntax.CreateTable:
		return s.createTable(ctx, st)
	case *syntax.DropTable:
		return s.dropTable(ctx, st)
	case *syntax.CreateView:
		return s.createView(ctx, st)
	case *syntax.DropView:
		return s.dropView(ctx, st)
	case *syntax.Truncate:
		return s.truncate(ctx, st)
	case *syntax.AlterTable:
		return s.alterTable(ctx, st)
	case *syntax.AddPartitions:
		return s.addPartitions(ctx, st)
	case *syntax.DropPartitions:
		return s.dropPartitions(ctx, st)
	case *syntax.Repair:
		return s.repair(ctx, st)
	case *syntax.LoadData:
		return s.loadData(ctx, st)
	case *syntax.Insert, *syntax.InsertDirectory, *syntax.MultiInsert:
		return s.insert(ctx, st)
	case *syntax.Explain:
		return s.explain(ctx, st)
	case *syntax.Show:
		return s.show(ctx, st)
	case *syntax.Describe:
		return s.describe(ctx, st)
	case *syntax.DescribeDatabase:
		return s.describeDatabase(ctx, st)
	}
	return statement.Unsupported("this statement")
}
