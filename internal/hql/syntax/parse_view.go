package syntax

import "hiveport/internal/column"

// CreateView is CREATE VIEW.
type CreateView struct {
	Span
	View                 TableName
	Replace, IfNotExists bool
	MustExist            bool           // for ALTER VIEW AS
	Columns              []column.Field // without types
	Comment              string
	Properties           map[string]string
	As                   *Query
}

// DropView is DROP VIEW.
type DropView struct {
	Span
	View     TableName
	IfExists bool
}

func (p *parser) createView(replace bool) Statement {
	s := &CreateView{Replace: replace, IfNotExists: !replace && p.accept("IF NOT EXISTS"), View: p.tableName()}
	if p.sees("(") {
		s.Columns = enclosed(p, func() column.Field {
			return column.Field{Name: p.columnName().Text, Comment: p.optionalString("COMMENT")}
		})
	}
	s.Comment = p.optionalString("COMMENT")
	p.refuse("a view with", "PARTITIONED ON")
	s.Properties = p.optionalProperties("TBLPROPERTIES")
	p.expect("AS")
	s.As = p.query()
	return s
}

func (p *parser) dropView() Statement {
	return &DropView{IfExists: p.accept("IF EXISTS"), View: p.tableName()}
}
