package syntax

import (
	"maps"
	"math"
	"slices"
	"strings"

	"hiveport/internal/column"
)

var otherObjects = []string{
	"MATERIALIZED VIEW", "INDEX", "ROLE", "CONNECTOR", "SCHEDULED QUERY", "RESOURCE PLAN",
	"TRIGGER", "POOL", "MAPPING", "USER MAPPING", "GROUP MAPPING", "APPLICATION MAPPING", "CATALOG",
}

func (p *parser) create() Statement {
	if replace := p.accept("OR REPLACE VIEW"); replace || p.accept("VIEW") {
		return p.createView(replace)
	}
	p.refuse("CREATE", otherObjects...)
	p.refuse("CREATE", "TRANSACTIONAL", "TEMPORARY TRANSACTIONAL", "REMOTE DATABASE", "REMOTE SCHEMA", "OR REPLACE")
	if p.accept("DATABASE", "SCHEMA") {
		s := &CreateDatabase{IfNotExists: p.accept("IF NOT EXISTS"), Name: p.name("a database name")}
		s.Comment, s.Location = p.optionalString("COMMENT"), p.optionalString("LOCATION")
		p.refuse("", "MANAGEDLOCATION")
		s.Properties = p.optionalProperties("WITH DBPROPERTIES")
		return s
	}
	if p.accept("TEMPORARY MACRO") {
		s := &CreateMacro{Name: p.name("a name for the macro")}
		if !p.accept("( )") {
			s.Params = enclosed(p, p.columnDef)
		}
		s.Body = p.expr()
		return s
	}
	temporary := p.accept("TEMPORARY")
	if p.accept("FUNCTION") {
		s := &CreateFunction{Temporary: temporary, Function: p.qualifiedName("a function name")}
		p.expect("AS")
		s.Class = p.stringLiteral().Text
		if p.accept("USING") {
			s.Resources = list(p, p.resource)
		}
		return s
	}
	s := &CreateTable{Temporary: temporary, External: p.accept("EXTERNAL")}
	p.accept("MANAGED")
	p.expect("TABLE")
	s.IfNotExists, s.Table = p.accept("IF NOT EXISTS"), p.tableName()
	if p.accept("LIKE") {
		if p.peek().is("FILE") && p.ahead(2).kind == stringToken {
			p.refuse("CREATE TABLE LIKE", "FILE")
		}
		s.Like = new(p.tableName())
	} else {
		p.tableShape(s)
	}
	if s.Storage = p.storage(); p.sees("STORED BY") {
		p.storageHandler(&s.Storage)
	}
	s.Location = p.optionalString("LOCATION")
	s.Properties = p.optionalProperties("TBLPROPERTIES")
	if s.Like == nil && p.accept("AS") {
		s.As = p.query()
	}
	return s
}

func (p *parser) resource() Resource {
	kind := resourceKind(p.peek().text)
	if kind == "" {
		p.fail("JAR, FILE or ARCHIVE")
	}
	p.next()
	return Resource{kind, p.stringLiteral().Text}
}

func (p *parser) tableShape(s *CreateTable) {
	if p.sees("(") {
		s.Columns = p.columnDefs()
	}
	s.Comment = p.optionalString("COMMENT")
	p.refuse("", "PARTITIONED BY SPEC")
	if p.accept("PARTITIONED BY") {
		if after := p.ahead(2); after.is(",") || after.is(")") {
			s.PartitionedBy = enclosed(p, p.columnName)
		} else {
			s.PartitionKeys = p.columnDefs()
		}
	}
	if p.accept("CLUSTERED BY") {
		s.Bucketing = p.bucketing()
	}
	if p.accept("SKEWED BY") {
		p.skewedValues()
	}
	p.refuse("", "WRITE ORDERED BY", "WRITE LOCALLY ORDERED BY")
}

func (p *parser) bucketing() (b Bucketing) {
	b.ClusteredBy = enclosed(p, p.columnName)
	if p.accept("SORTED BY") {
		b.SortedBy = enclosed(p, func() Order { return p.direction(&Ident{p.columnName()}) })
	}
	p.expect("INTO")
	b.Buckets = p.bucketCount()
	return b
}

func (p *parser) bucketCount() int {
	at, count := p.peek(), p.smallInteger()
	if p.expect("BUCKETS"); count == 0 {
		panic(at.Errorf("there must be at least one bucket"))
	}
	return count
}

// skewedValues skips what is only a hint to Hive's planner, unless the values get folders of their own.
func (p *parser) skewedValues() {
	enclosed(p, p.columnName)
	p.expect("ON")
	enclosed(p, func() []*Literal {
		if p.sees("(") {
			return enclosed(p, p.constant)
		}
		return []*Literal{p.constant()}
	})
	p.refuse("", "STORED AS DIRECTORIES")
}

func (p *parser) smallInteger() int { return int(min(p.integer(), math.MaxInt32)) }

func (p *parser) columnDefs() []ColumnDef {
	defs := enclosed(p, func() ColumnDef {
		if p.constraint(false) {
			return ColumnDef{}
		}
		return p.columnDef()
	})
	return slices.DeleteFunc(defs, func(def ColumnDef) bool { return def.Type == nil })
}

func (p *parser) columnDef() ColumnDef {
	name := p.columnName()
	def := ColumnDef{Field: column.Field{Name: name.Text, Type: p.dataType()}}
	p.constraint(true)
	def.Comment = p.optionalString("COMMENT")
	def.Span = p.since(name.Span)
	return def
}

// constraint skips a constraint if one comes next. Only a disabled one can be ignored.
func (p *parser) constraint(ofColumn bool) bool {
	start := p.peek().Span
	if p.accept("CONSTRAINT") {
		p.name("a constraint name")
	} else if !p.seesConstraint(ofColumn) {
		return false
	}
	p.refuse("the constraint", "CHECK", "DEFAULT")
	p.accept("PRIMARY KEY", "FOREIGN KEY", "NOT NULL", "UNIQUE")
	if p.sees("(") {
		enclosed(p, p.columnName)
	}
	if p.accept("REFERENCES") {
		p.tableName()
		enclosed(p, p.columnName)
	}
	if !p.accept("DISABLE", "NOT ENFORCED") {
		panic(p.since(start).Unsupported("an enforced constraint").Hintf("add DISABLE, or remove it"))
	}
	p.accept("NOVALIDATE")
	p.accept("RELY", "NORELY")
	return true
}

// seesConstraint tells a constraint from a column that is named "unique" or "check".
func (p *parser) seesConstraint(ofColumn bool) bool {
	if ofColumn {
		return slices.ContainsFunc([]string{"PRIMARY KEY", "NOT NULL", "UNIQUE", "REFERENCES", "CHECK", "DEFAULT"}, p.sees)
	}
	return slices.ContainsFunc([]string{"PRIMARY KEY", "FOREIGN KEY", "UNIQUE (", "CHECK ("}, p.sees)
}

func (p *parser) optionalString(phrase string) string {
	if !p.accept(phrase) {
		return ""
	}
	return p.stringLiteral().Text
}

func (p *parser) optionalProperties(phrase string) map[string]string {
	if !p.accept(phrase) {
		return nil
	}
	properties := map[string]string{}
	enclosed(p, func() string {
		key := p.stringLiteral().Text
		p.expect("=")
		properties[key] = p.stringLiteral().Text
		return key
	})
	return properties
}

var delimiterClauses = []struct{ phrase, property string }{
	{"FIELDS TERMINATED BY", "field.delim"}, {"ESCAPED BY", "escape.delim"},
	{"COLLECTION ITEMS TERMINATED BY", "collection.delim"}, {"MAP KEYS TERMINATED BY", "mapkey.delim"},
	{"LINES TERMINATED BY", "line.delim"}, {"NULL DEFINED AS", "serialization.null.format"},
}

func (p *parser) storage() (s Storage) {
	switch {
	case p.accept("ROW FORMAT SERDE"):
		s.SerDe, s.SerDeProperties = p.stringLiteral().Text, p.optionalProperties("WITH SERDEPROPERTIES")
	case p.accept("ROW FORMAT DELIMITED"):
		s.Delimited, s.SerDeProperties = true, map[string]string{}
		for _, clause := range delimiterClauses {
			if !p.accept(clause.phrase) {
				continue
			}
			value := p.stringLiteral()
			s.SerDeProperties[clause.property] = value.Text
			if clause.property == "field.delim" {
				s.SerDeProperties["serialization.format"] = value.Text
			}
			if clause.property == "line.delim" && value.Text != "\n" && value.Text != "10" {
				panic(value.Errorf(`lines can only be terminated by '\n'`))
			}
		}
	}
	if p.accept("STORED AS") {
		p.fileFormat(&s)
	}
	return s
}

func (p *parser) storageHandler(s *Storage) {
	start := p.peek().Span
	if p.expect("STORED BY"); !strings.HasSuffix(p.peek().text, ".HBaseStorageHandler") {
		panic(p.since(start).Unsupported("STORED BY").Hintf("the only storage handler is HBase's"))
	}
	s.Handler = p.stringLiteral().Text
	if s.SerDeProperties == nil {
		s.SerDeProperties = map[string]string{}
	}
	maps.Copy(s.SerDeProperties, p.optionalProperties("WITH SERDEPROPERTIES"))
}

func (p *parser) fileFormat(s *Storage) {
	if !p.accept("INPUTFORMAT") {
		s.StoredAs = p.name("a file format, such as TEXTFILE")
		return
	}
	s.InputFormat = p.stringLiteral().Text
	p.expect("OUTPUTFORMAT")
	s.OutputFormat = p.stringLiteral().Text
	p.refuse("", "INPUTDRIVER")
}

func (p *parser) drop() Statement {
	if p.accept("VIEW") {
		return p.dropView()
	}
	p.refuse("DROP", otherObjects...)
	if p.accept("DATABASE", "SCHEMA") {
		return &DropDatabase{IfExists: p.accept("IF EXISTS"), Name: p.name("a database name"), Cascade: p.cascade()}
	}
	if p.accept("TEMPORARY MACRO") {
		return &DropMacro{IfExists: p.accept("IF EXISTS"), Name: p.name("a macro's name")}
	}
	if temporary := p.accept("TEMPORARY FUNCTION"); temporary || p.accept("FUNCTION") {
		return &DropFunction{Temporary: temporary, IfExists: p.accept("IF EXISTS"), Function: p.qualifiedName("a function name")}
	}
	p.expect("TABLE")
	return &DropTable{IfExists: p.accept("IF EXISTS"), Table: p.tableName(), Purge: p.accept("PURGE")}
}

func (p *parser) cascade() bool { return !p.accept("RESTRICT") && p.accept("CASCADE") }
