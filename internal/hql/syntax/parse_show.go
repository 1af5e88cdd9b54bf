package syntax

import (
	"strings"

	"hiveport/internal/column"
)

// ShowKind says what SHOW lists.
type ShowKind uint8

// The things to show.
const (
	ShowDatabases ShowKind = iota
	ShowTables
	ShowTableStatus // SHOW TABLE EXTENDED
	ShowPartitions
	ShowColumns
	ShowProperties
	ShowFunctions
	ShowCreateTable
	ShowCreateDatabase
)

// Show is SHOW.
type Show struct {
	Span
	Kind      ShowKind
	Database  Name           // of ShowTables, ShowTableStatus and ShowCreateDatabase
	TableType string         // the only one that ShowTables lists, such as "VIRTUAL_VIEW"
	Extended  bool           // ShowTables gives the types too
	Sorted    bool           // of ShowColumns
	Table     TableName      // of ShowPartitions, ShowColumns, ShowProperties and ShowCreateTable
	Partition *PartitionSpec // of ShowPartitions and ShowTableStatus
	Pattern   *Literal       // after LIKE; for ShowProperties, the one key wanted
	// Choice is the WHERE, ORDER BY and LIMIT of ShowPartitions, as a query of the column PartitionNumber of Table.
	Choice *Query
}

// PartitionNumber is a name that no partition key can have.
const PartitionNumber = "partition:number"

// Describe is DESCRIBE of a table, a partition or a column.
type Describe struct {
	Span
	Table               TableName
	Partition           *PartitionSpec
	Column              []Name // a column, and the fields of structs to go down by
	Formatted, Extended bool
}

// DescribeDatabase is DESCRIBE DATABASE.
type DescribeDatabase struct {
	Span
	Name     Name
	Extended bool
}

// DescribeFunction is DESCRIBE FUNCTION.
type DescribeFunction struct {
	Span
	Function TableName
	Extended bool
}

func (p *parser) show() Statement {
	s := &Show{}
	switch {
	case p.accept("DATABASES", "SCHEMAS"):
		s.Kind, s.Pattern = ShowDatabases, p.optionalPattern()
	case p.accept("VIEWS"):
		s.Kind, s.TableType, s.Database, s.Pattern = ShowTables, "VIRTUAL_VIEW", p.optionalDatabase(), p.optionalPattern()
	case p.sees("TABLES"), p.sees("EXTENDED TABLES"):
		p.showTables(s)
	case p.accept("TABLE EXTENDED"):
		s.Kind, s.Database, s.Pattern, s.Partition = ShowTableStatus, p.optionalDatabase(), p.optionalPattern(), p.optionalPartition(false)
	case p.accept("PARTITIONS"):
		s.Kind, s.Table, s.Partition = ShowPartitions, p.tableName(), p.optionalPartition(false)
		if p.sees("WHERE") || p.sees("ORDER BY") || p.sees("LIMIT") {
			s.Choice = p.partitionChoice(s.Table)
		}
	case p.sees("COLUMNS"), p.sees("SORTED COLUMNS"):
		s.Kind, s.Sorted = ShowColumns, p.accept("SORTED")
		if !p.accept("COLUMNS FROM", "COLUMNS IN") {
			p.fail("FROM or IN")
		}
		s.Table = p.tableName()
		if database := p.optionalDatabase(); database.Text != "" {
			s.Table.Database = database.Text
		}
		s.Pattern = p.optionalPattern()
	case p.accept("TBLPROPERTIES"):
		s.Kind, s.Table = ShowProperties, p.tableName()
		if p.accept("(") {
			s.Pattern = p.stringLiteral()
			p.expect(")")
		}
	case p.accept("FUNCTIONS"):
		s.Kind, s.Pattern = ShowFunctions, p.optionalPattern()
	case p.accept("CREATE TABLE"):
		s.Kind, s.Table = ShowCreateTable, p.tableName()
	case p.accept("CREATE DATABASE", "CREATE SCHEMA"):
		s.Kind, s.Database = ShowCreateDatabase, p.name("a database name")
	default:
		p.refuse("SHOW", "MATERIALIZED VIEWS", "LOCKS", "CONF", "TRANSACTIONS", "COMPACTIONS", "INDEX", "INDEXES", "FORMATTED INDEX",
			"FORMATTED INDEXES", "GRANT", "ROLE", "ROLES", "CURRENT ROLES", "PRINCIPALS", "CONNECTORS", "RESOURCE", "CATALOGS")
		p.fail("DATABASES, TABLES, VIEWS, PARTITIONS, COLUMNS, TBLPROPERTIES, FUNCTIONS or CREATE TABLE")
	}
	return s
}

func (p *parser) showTables(s *Show) {
	s.Kind, s.Extended = ShowTables, p.accept("EXTENDED")
	p.expect("TABLES")
	if s.Database = p.optionalDatabase(); !p.accept("WHERE") {
		s.Pattern = p.optionalPattern()
		return
	}
	if name := p.anyName("table_type"); name.Text != "table_type" {
		panic(name.Errorf("tables can be chosen only by table_type"))
	}
	p.expect("=")
	s.TableType = strings.ToUpper(p.stringLiteral().Text)
}

func (p *parser) partitionChoice(table TableName) *Query {
	start := p.peek().Span
	number := &Ident{Name{start, PartitionNumber}}
	body := &Select{Span: start, Items: []SelectItem{{Expr: number}}, From: &TableRef{TableName: table}}
	if p.accept("WHERE") {
		body.Filter = p.expr()
	}
	query := &Query{Span: start, Body: body}
	p.queryTail(query)
	query.OrderBy = append(query.OrderBy, Order{Expr: number})
	return query
}

func (p *parser) optionalDatabase() Name {
	if !p.accept("IN", "FROM") {
		return Name{}
	}
	return p.name("a database name")
}

func (p *parser) optionalPattern() *Literal {
	if !p.accept("LIKE") && p.peek().kind == endToken {
		return nil
	}
	if p.peek().kind == stringToken {
		return p.stringLiteral()
	}
	name := p.name("a pattern in quotes")
	return &Literal{name.Span, column.String, name.Text}
}

func (p *parser) describe() Statement {
	switch {
	case p.accept("DATABASE", "SCHEMA"):
		return &DescribeDatabase{Extended: p.accept("EXTENDED"), Name: p.name("a database name")}
	case p.accept("FUNCTION"):
		s := &DescribeFunction{Extended: p.accept("EXTENDED")}
		if t := p.peek(); t.kind != endToken && p.ahead(1).kind == endToken { // perhaps an operator
			s.Function = TableName{Span: p.next().Span, Name: strings.ToLower(t.text)}
		} else {
			s.Function = p.qualifiedName("a function name")
		}
		return s
	case p.ahead(1).kind != endToken:
		p.refuse("DESCRIBE", "CONNECTOR", "CATALOG")
	}
	s := &Describe{Formatted: p.accept("FORMATTED"), Extended: p.accept("EXTENDED")}
	s.Table, s.Partition = p.tableName(), p.optionalPartition(false)
	for more := p.accept(".") || p.peek().kind != endToken; more; more = p.accept(".") { // Hive 1 begins with a dot
		s.Column = append(s.Column, p.columnName())
	}
	return s
}
