package runner

import (
	"context"
	"sync/atomic"
	"time"

	"hiveport/internal/catalog"
	"hiveport/internal/hql"
	"hiveport/internal/hql/funcs"
	"hiveport/internal/hql/syntax"
	"hiveport/internal/plan"
)

// compile turns a query into a plan.
func (s *Session) compile(ctx context.Context, query *syntax.Query) (*plan.Query, error) {
	return hql.Compile(query, s.compileEnv(ctx))
}

// compileText is compile for a query that the program wrote.
func (s *Session) compileText(ctx context.Context, text string) (*plan.Query, error) {
	statement, err := syntax.Parse(syntax.Source{Text: text})
	if err != nil {
		return nil, err
	}
	return s.compile(ctx, statement.(*syntax.Query))
}

func (s *Session) compileEnv(ctx context.Context) hql.Env {
	stopped := new(atomic.Bool)
	context.AfterFunc(ctx, func() { stopped.Store(true) })
	return hql.Env{
		Session: funcs.Session{Database: s.database, User: userName, Settings: s.settings, Zone: s.zone(), Now: time.Now(), Stopped: stopped},
		Macros:  s.macros,
		Alias:   func(name syntax.TableName) (string, error) { return s.alias(ctx, name) },
		Table: func(name syntax.TableName) (*catalog.Table, error) {
			t, err := s.findTable(ctx, name)
			if err != nil {
				return nil, err
			}
			return t, s.checkHasColumns(t)
		},
	}
}

func (s *Session) createMacro(ctx context.Context, st *syntax.CreateMacro) (err error) {
	s.macros, err = hql.Define(st, s.compileEnv(ctx))
	return err
}

func (s *Session) dropMacro(st *syntax.DropMacro) error {
	if _, defined := s.macros[st.Name.Text]; !defined && !st.IfExists && !s.enabled("hive.exec.drop.ignorenonexistent", true) {
		return st.Name.Errorf("there is no macro %s", st.Name.Text).Hintf("add IF EXISTS")
	}
	s.macros = s.macros.Without(st.Name.Text)
	return nil
}
