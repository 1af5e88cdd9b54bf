package syntax

import (
	"slices"

	"hiveport/internal/column"
)

func (p *parser) statement() Statement {
	if slices.ContainsFunc([]string{"SELECT", "WITH", "FROM", "INSERT", "VALUES", "("}, p.sees) || p.seesScript(0) {
		return p.queryOrInsert()
	}
	start := p.peek().Span
	s := p.otherStatement()
	s.place(p.since(start))
	return s
}

func (p *parser) otherStatement() Statement {
	switch {
	case p.accept("EXPLAIN"):
		return p.explain()
	case p.accept("CREATE"):
		return p.create()
	case p.accept("DROP"):
		return p.drop()
	case p.accept("ALTER"):
		return p.alter()
	case p.accept("SHOW"):
		return p.show()
	case p.accept("DESCRIBE", "DESC"):
		return p.describe()
	case p.accept("USE"):
		return &Use{Database: p.name("a database name")}
	case p.accept("TRUNCATE"):
		p.accept("TABLE")
		s := &Truncate{Table: p.tableName(), Partition: p.optionalPartition(false)}
		p.refuse("TRUNCATE", "COLUMNS")
		s.Force = p.accept("FORCE")
		return s
	case p.accept("MSCK"):
		return p.repair()
	case p.accept("LOAD"):
		return p.load()
	case p.accept("ANALYZE"):
		return p.analyze()
	case p.accept("RELOAD"):
		p.accept("FUNCTIONS", "FUNCTION")
		return &Reload{}
	case p.accept("QUIT", "EXIT"):
		return &Exit{}
	}
	p.refuse("", "UPDATE", "DELETE", "MERGE", "GRANT", "REVOKE", "EXPORT", "IMPORT", "LOCK", "UNLOCK",
		"START TRANSACTION", "COMMIT", "ROLLBACK", "ABORT", "KILL", "REPL", "PREPARE", "EXECUTE", "COMPILE", "OPTIMIZE",
		"REPLACE", "ENABLE", "DISABLE")
	p.fail("a statement")
	return nil
}

func (p *parser) repair() Statement {
	repair := p.accept("REPAIR")
	p.expect("TABLE")
	s := &Repair{Table: p.tableName(), Add: repair}
	switch {
	case p.accept("ADD PARTITIONS"):
	case p.accept("DROP PARTITIONS"):
		s.Add, s.Drop = false, repair
	case p.accept("SYNC PARTITIONS"):
		s.Drop = repair
	}
	p.refuse("MSCK with", "PARTITION")
	if p.sees("(") {
		panic(p.peek().Unsupported("MSCK with a filter"))
	}
	return s
}

func (p *parser) load() Statement {
	p.expect("DATA")
	s := &LoadData{Local: p.accept("LOCAL")}
	p.expect("INPATH")
	s.Path = p.stringLiteral()
	s.Overwrite = p.accept("OVERWRITE")
	p.expect("INTO TABLE")
	s.Table, s.Partition = p.tableName(), p.optionalPartition(false)
	p.refuse("LOAD DATA with", "INPUTFORMAT")
	return s
}

func (p *parser) analyze() Statement {
	p.expect("TABLE")
	s := &Analyze{Table: p.tableName(), Partition: p.optionalPartition(true)}
	p.refuse("ANALYZE TABLE", "CACHE METADATA", "DROP STATISTICS")
	p.expect("COMPUTE STATISTICS")
	s.NoScan = p.accept("NOSCAN", "PARTIALSCAN")
	if s.ForColumns = !s.NoScan && p.accept("FOR COLUMNS"); s.ForColumns && p.peek().kind != endToken {
		s.Columns = list(p, p.columnName)
	}
	return s
}

// optionalPartition reads PARTITION (...) if it comes next. Only where dynamic is set may a key lack its value.
func (p *parser) optionalPartition(dynamic bool) *PartitionSpec {
	if !p.sees("PARTITION") {
		return nil
	}
	spec := p.partition()
	for _, value := range spec.Values {
		if value.Op != "=" || value.Value == nil && !dynamic {
			panic(value.Errorf("expected %s = VALUE", value.Key.Text))
		}
	}
	return spec
}

func (p *parser) partition() *PartitionSpec {
	start := p.peek().Span
	p.expect("PARTITION")
	values := enclosed(p, func() PartitionValue {
		value := PartitionValue{Key: p.columnName(), Op: "="}
		p.refuse("a partition's value with", "LIKE")
		if op := p.peek(); p.accept("=", "==", "!=", "<>", "<", "<=", ">", ">=") {
			value.Op = operatorName(op.text)
			value.Value = p.constant()
		}
		value.Span = p.since(value.Key.Span)
		return value
	})
	return &PartitionSpec{p.since(start), values}
}

// constant reads a literal with its sign.
func (p *parser) constant() *Literal {
	start := p.peek().Span
	negative := p.accept("-")
	if p.accept("__HIVE_DEFAULT_PARTITION__") {
		return &Literal{start, column.String, "__HIVE_DEFAULT_PARTITION__"}
	}
	p.refuse("as a partition's value,", "CURRENT_DATE", "CURRENT_TIMESTAMP", "CAST")
	literal := p.optionalLiteral()
	if literal == nil || negative && !literal.Kind.IsNumeric() {
		p.fail("a constant, such as '2024-03-01'")
	}
	if negative {
		literal.Span, literal.Text = p.since(start), "-"+literal.Text
	}
	return literal
}
