package syntax

func (p *parser) alter() Statement {
	p.refuse("ALTER", otherObjects...)
	if p.accept("DATABASE", "SCHEMA") {
		return p.alterDatabase()
	}
	if p.accept("VIEW") {
		return p.alterView()
	}
	p.expect("TABLE")
	table := p.tableName()
	switch {
	case p.sees("ADD PARTITION"), p.sees("ADD IF"):
		return p.addPartitions(table)
	case p.sees("DROP PARTITION"), p.sees("DROP IF"):
		return p.dropPartitions(table)
	case p.accept("RECOVER PARTITIONS"):
		return &Repair{Table: table, Add: true}
	}
	s := &AlterTable{Table: table}
	switch {
	case p.accept("TOUCH"):
		s.Partition, s.Change = p.optionalPartition(false), &Touch{}
	case p.accept("EXCHANGE"):
		s.Partition = p.wantedPartition()
		p.expect("WITH TABLE")
		s.Change = &Exchange{p.tableName()}
	case p.sees("PARTITION") && !p.sees("PARTITION COLUMN"):
		s.Partition, s.Change = p.wantedPartition(), p.partitionChange()
	default:
		s.Change = p.tableChange()
	}
	s.Cascade = p.cascade()
	return s
}

func (p *parser) wantedPartition() *PartitionSpec {
	if !p.sees("PARTITION") {
		p.fail("PARTITION")
	}
	return p.optionalPartition(false)
}

func (p *parser) alterDatabase() Statement {
	s := &AlterDatabase{Name: p.name("a database name")}
	p.expect("SET")
	p.refuse("ALTER DATABASE SET", "MANAGEDLOCATION")
	switch {
	case p.sees("DBPROPERTIES"):
		s.Properties = p.optionalProperties("DBPROPERTIES")
	case p.accept("OWNER"):
		s.Owner = p.owner()
	case p.accept("LOCATION"):
		s.Location = p.stringLiteral()
	default:
		p.fail("DBPROPERTIES, OWNER or LOCATION")
	}
	return s
}

func (p *parser) owner() string {
	p.refuse("SET OWNER", "ROLE", "GROUP")
	p.expect("USER")
	if t := p.peek(); t.kind == quotedToken && t.text != "" {
		return p.next().text
	}
	return p.anyName("a user's name").Written()
}

func (p *parser) alterView() Statement {
	view := p.tableName()
	p.refuse("ALTER VIEW", "ADD", "DROP")
	p.accept("AS")
	if change := p.commonChange(); change != nil {
		return &AlterTable{Table: view, View: true, Change: change}
	}
	return &CreateView{View: view, Replace: true, MustExist: true, As: p.query()}
}

func (p *parser) addPartitions(table TableName) Statement {
	p.expect("ADD")
	s := &AddPartitions{Table: table, IfNotExists: p.accept("IF NOT EXISTS")}
	for p.sees("PARTITION") {
		s.Partitions = append(s.Partitions, NewPartition{p.optionalPartition(false), p.optionalString("LOCATION")})
	}
	if s.Partitions == nil {
		p.fail("PARTITION")
	}
	return s
}

func (p *parser) dropPartitions(table TableName) Statement {
	p.expect("DROP")
	s := &DropPartitions{Table: table, IfExists: p.accept("IF EXISTS"), Partitions: list(p, p.partition)}
	for _, spec := range s.Partitions {
		for _, value := range spec.Values {
			if value.Value == nil {
				panic(value.Errorf("expected %s = VALUE, or another comparison", value.Key.Text))
			}
		}
	}
	p.accept("IGNORE PROTECTION")
	s.Purge = p.accept("PURGE")
	return s
}

// commonChange reads a change that both tables and views take, if one comes next.
func (p *parser) commonChange() any {
	switch {
	case p.accept("RENAME TO"):
		return &Rename{p.tableName()}
	case p.sees("SET TBLPROPERTIES"):
		return &SetProperties{p.optionalProperties("SET TBLPROPERTIES")}
	case p.accept("UNSET TBLPROPERTIES"):
		return &UnsetProperties{IfExists: p.accept("IF EXISTS"), Keys: enclosed(p, p.stringLiteral)}
	}
	return nil
}

func (p *parser) tableChange() any {
	if change := p.commonChange(); change != nil {
		return change
	}
	switch {
	case p.accept("SET OWNER"):
		return &SetOwner{p.owner()}
	case p.accept("PARTITION COLUMN"):
		p.expect("(")
		change := &ChangeKey{p.columnDef()}
		p.expect(")")
		return change
	}
	return p.layoutChange()
}

func (p *parser) partitionChange() any {
	if p.accept("RENAME TO") {
		return &RenamePartition{p.wantedPartition()}
	}
	return p.layoutChange()
}

// layoutChange reads a change that both tables and partitions take.
func (p *parser) layoutChange() any {
	switch {
	case p.accept("ADD COLUMNS"):
		return &AddColumns{Columns: p.columnDefs()}
	case p.accept("REPLACE COLUMNS"):
		return &AddColumns{Columns: p.columnDefs(), Replace: true}
	case p.accept("CHANGE COLUMN", "CHANGE"):
		change := &ChangeColumn{Old: p.columnName(), New: p.columnDef(), First: p.accept("FIRST")}
		if !change.First && p.accept("AFTER") {
			change.After = p.columnName()
		}
		return change
	case p.accept("SET FILEFORMAT"):
		change := &SetStorage{}
		p.fileFormat(&change.Storage)
		change.SerDe = p.optionalString("SERDE")
		return change
	case p.accept("SET SERDE"):
		return &SetStorage{Storage{SerDe: p.stringLiteral().Text, SerDeProperties: p.optionalProperties("WITH SERDEPROPERTIES")}}
	case p.sees("SET SERDEPROPERTIES"):
		return &SetStorage{Storage{SerDeProperties: p.optionalProperties("SET SERDEPROPERTIES")}}
	case p.accept("UNSET SERDEPROPERTIES"):
		return &UnsetSerDeProperties{enclosed(p, p.stringLiteral)}
	case p.accept("CONCATENATE"):
		return &Concatenate{}
	case p.accept("SET LOCATION"):
		return &SetLocation{p.stringLiteral().Text}
	case p.accept("CLUSTERED BY"):
		return new(p.bucketing())
	case p.accept("NOT CLUSTERED"):
		return &Bucketing{}
	case p.accept("NOT SORTED"):
		return &NotSorted{}
	case p.accept("INTO"):
		return &SetBuckets{p.bucketCount()}
	}
	p.refuse("ALTER TABLE", "ARCHIVE", "UNARCHIVE", "COMPACT", "NOT SKEWED", "NOT STORED AS DIRECTORIES", "SKEWED BY",
		"SET SKEWED LOCATION", "SET PARTITION SPEC", "SET WRITE", "UPDATE STATISTICS", "UPDATE COLUMNS", "ADD CONSTRAINT",
		"DROP CONSTRAINT", "DROP COLUMN", "DROP BRANCH", "DROP TAG", "RENAME BRANCH", "REPLACE BRANCH", "REPLACE TAG",
		"ENABLE", "DISABLE", "EXECUTE", "CONVERT", "CREATE")
	p.fail("ADD, DROP, RENAME, REPLACE, CHANGE or SET")
	return nil
}
