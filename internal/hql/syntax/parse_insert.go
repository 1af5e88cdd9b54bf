package syntax

import "slices"

// MultiInsert is a FROM clause with several INSERTs.
type MultiInsert struct {
	Span
	With     []CommonTable
	From     Relation
	Branches []Statement // *Insert or *InsertDirectory, each a whole statement whose query has this With and From
}

// Explain is EXPLAIN.
type Explain struct {
	Span
	Formatted, Dependency bool
	Statement             Statement
}

// queryOrInsert reads the statements that may begin with WITH or FROM.
func (p *parser) queryOrInsert() Statement {
	first := p.at
	s := &MultiInsert{Span: p.peek().Span, With: p.with()}
	if p.accept("FROM") {
		s.From = p.from()
	}
	if !p.sees("INSERT") {
		p.at = first
		query := p.query()
		p.refuseBareBranch(s)
		return query
	}
	s.Branches = []Statement{p.insert(s.Span, s)}
	for s.From != nil && p.sees("INSERT") {
		if len(s.Branches) == MaxChain {
			panic(p.peek().Errorf("a FROM clause can have at most %d INSERTs", MaxChain))
		}
		s.Branches = append(s.Branches, p.insert(p.peek().Span, s))
	}
	p.refuseBareBranch(s)
	if s.Span = p.since(s.Span); len(s.Branches) == 1 {
		return s.Branches[0]
	}
	return s
}

// refuseBareBranch refuses a further branch of a FROM clause, where it or the one before has no INSERT.
func (p *parser) refuseBareBranch(head *MultiInsert) {
	if head.From != nil && (p.sees("SELECT") || p.sees("INSERT")) {
		panic(p.peek().Unsupported("a SELECT without INSERT among several after FROM").Hintf("make it a statement of its own: is a ; missing?"))
	}
}

func (p *parser) insert(start Span, head *MultiInsert) Statement {
	p.expect("INSERT")
	if p.sees("OVERWRITE LOCAL") || p.sees("OVERWRITE DIRECTORY") {
		p.next()
		s := &InsertDirectory{Local: p.accept("LOCAL")}
		p.expect("DIRECTORY")
		s.Path, s.Storage, s.Query = p.stringLiteral(), p.storage(), p.insertedQuery(head)
		s.Span = p.since(start)
		return s
	}
	s := &Insert{Overwrite: p.accept("OVERWRITE")}
	if !s.Overwrite && !p.accept("INTO") {
		p.fail("INTO or OVERWRITE")
	}
	p.accept("TABLE")
	s.Table, s.Partition = p.tableName(), p.optionalPartition(true)
	s.IfNotExists = p.accept("IF NOT EXISTS")
	if p.sees("(") && !p.seesQuery() {
		s.Columns = enclosed(p, p.columnName)
	}
	s.Query = p.insertedQuery(head)
	s.Span = p.since(start)
	return s
}

func (p *parser) insertedQuery(head *MultiInsert) (query *Query) {
	if head.From == nil {
		query = p.query()
	} else {
		query = &Query{Span: p.peek().Span, Body: p.selectBody(head.From)}
		p.queryTail(query)
	}
	query.With = slices.Concat(head.With, query.With)
	return query
}

func (p *parser) explain() Statement {
	s := &Explain{}
	for more := true; more; {
		p.refuse("EXPLAIN", "ANALYZE WITH", "ANALYZE SELECT", "ANALYZE INSERT", "ANALYZE FROM", "AUTHORIZATION", "LOCKS", "DDL", "EXPLAIN")
		switch {
		case p.accept("FORMATTED"):
			s.Formatted = true
		case p.accept("DEPENDENCY"):
			s.Dependency = true
		default: // these ask for more of Hive's own plan
			more = p.accept("EXTENDED", "LOGICAL", "CBO", "COST", "JOINCOST", "AST", "REOPTIMIZATION", "DEBUG",
				"VECTORIZATION", "ONLY", "SUMMARY", "OPERATOR", "EXPRESSION", "DETAIL")
		}
	}
	s.Statement = p.statement()
	return s
}
