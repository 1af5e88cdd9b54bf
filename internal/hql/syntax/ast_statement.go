package syntax

import "hiveport/internal/column"

// Statement is a *Query or a pointer to one of the statement types.
type Statement interface {
	Node
	place(Span)
}

// Name is an identifier. An absent one has an empty Text.
type Name struct {
	Span
	Text string // in lower case
}

// TableName names a table or a function.
type TableName struct {
	Span
	Database string // empty for the current one
	Name     string
}

// ColumnDef declares a column.
type ColumnDef struct {
	Span
	column.Field
}

// PartitionSpec is the list in PARTITION (...).
type PartitionSpec struct {
	Span
	Values []PartitionValue
}

// PartitionValue is one item of a PartitionSpec.
type PartitionValue struct {
	Span
	Key   Name
	Op    string   // "=", or in DROP PARTITION also "!=", "<", "<=", ">" or ">="
	Value *Literal // nil for a dynamic key of an INSERT
}

// Storage is the clauses ROW FORMAT and STORED AS. What was not given is empty.
type Storage struct {
	Delimited bool   // ROW FORMAT DELIMITED
	SerDe     string // ROW FORMAT SERDE
	// SerDeProperties holds WITH SERDEPROPERTIES, or what DELIMITED's clauses stand for: field.delim,
	// serialization.format, escape.delim, collection.delim, mapkey.delim, line.delim, serialization.null.format.
	SerDeProperties           map[string]string
	StoredAs                  Name // such as "orc"
	InputFormat, OutputFormat string
	Handler                   string // STORED BY
}

// CreateDatabase is CREATE DATABASE or SCHEMA.
type CreateDatabase struct {
	Span
	Name              Name
	IfNotExists       bool
	Comment, Location string
	Properties        map[string]string
}

// DropDatabase is DROP DATABASE or SCHEMA.
type DropDatabase struct {
	Span
	Name              Name
	IfExists, Cascade bool
}

// Use is USE.
type Use struct {
	Span
	Database Name
}

// CreateTable is CREATE TABLE. SKEWED BY and constraints, which Hive only notes, are left out; enforced ones are refused.
type CreateTable struct {
	Span
	Table                            TableName
	External, Temporary, IfNotExists bool
	Columns, PartitionKeys           []ColumnDef
	PartitionedBy                    []Name // keys without types, which are columns of As
	Comment, Location                string
	Bucketing
	Storage
	Properties map[string]string
	Like       *TableName
	As         *Query
}

// Bucketing is CLUSTERED BY.
type Bucketing struct {
	ClusteredBy []Name
	SortedBy    []Order // of *Ident
	Buckets     int
}

// Analyze is ANALYZE TABLE.
type Analyze struct {
	Span
	Table              TableName
	Partition          *PartitionSpec
	NoScan, ForColumns bool
	Columns            []Name // empty for all
}

// DropTable is DROP TABLE.
type DropTable struct {
	Span
	Table           TableName
	IfExists, Purge bool
}

// Truncate is TRUNCATE TABLE.
type Truncate struct {
	Span
	Table     TableName
	Partition *PartitionSpec
	Force     bool
}

// Repair is MSCK. Without the word REPAIR it only reports, and Add and Drop are both false.
type Repair struct {
	Span
	Table     TableName
	Add, Drop bool
}

// LoadData is LOAD DATA.
type LoadData struct {
	Span
	Local, Overwrite bool
	Path             *Literal
	Table            TableName
	Partition        *PartitionSpec
}

// Exit is QUIT or EXIT.
type Exit struct{ Span }

// CreateFunction is CREATE FUNCTION.
type CreateFunction struct {
	Span
	Function  TableName
	Temporary bool
	Class     string
	Resources []Resource
}

// Resource is a file that Hive loads for a function.
type Resource struct{ Kind, Location string } // Kind is "jar", "file" or "archive"

// DropFunction is DROP FUNCTION.
type DropFunction struct {
	Span
	Function            TableName
	Temporary, IfExists bool
}

// CreateMacro is CREATE TEMPORARY MACRO.
type CreateMacro struct {
	Span
	Name   Name
	Params []ColumnDef
	Body   Expr
}

// DropMacro is DROP TEMPORARY MACRO.
type DropMacro struct {
	Span
	Name     Name
	IfExists bool
}

// Insert is INSERT into a table.
type Insert struct {
	Span
	Table       TableName
	Overwrite   bool
	Partition   *PartitionSpec
	IfNotExists bool
	Columns     []Name
	Query       *Query
}

// InsertDirectory is INSERT OVERWRITE DIRECTORY.
type InsertDirectory struct {
	Span
	Local bool
	Path  *Literal
	Storage
	Query *Query
}
