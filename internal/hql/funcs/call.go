package funcs

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"hiveport/internal/column"
	"hiveport/internal/hql/syntax"
	"hiveport/internal/hql/tree"
)

// Session is what functions know beside their arguments.
type Session struct {
	Database string
	User     func() string
	Settings map[string]string
	Zone     *time.Location
	Now      time.Time    // when the statement began
	Stopped  *atomic.Bool // if not nil, set once the statement is given up; a batch of slow rows may take hours
}

func (s *Session) isStopped() bool { return s.Stopped != nil && s.Stopped.Load() }

// Enabled reads a setting that is true or false.
func (s *Session) Enabled(setting string, byDefault bool) bool {
	if value, ok := column.ParseBool([]byte(s.Settings[setting])); ok {
		return value
	}
	return byDefault
}

// Call is a use of a function.
type Call struct {
	*Session
	At   syntax.Span
	Args []*tree.Expr

	Distinct    bool
	IgnoreNulls bool
	WithinGroup []tree.Order
	InputOrder  []tree.Order // of the rows that an aggregate reads
	Over        *Over

	name      string
	firstPass bool // only the type from before Hive's optimiser is wanted
}

// Over is the window of a call.
type Over struct {
	PartitionBy []*tree.Expr
	OrderBy     []tree.Order
	Frame       *syntax.Frame
}

type binder func(*Call) *tree.Expr

var (
	booleanType   = column.Of(column.Boolean)
	intType       = column.Of(column.Int)
	bigintType    = column.Of(column.BigInt)
	doubleType    = column.Of(column.Double)
	stringType    = column.Of(column.String)
	binaryType    = column.Of(column.Binary)
	dateType      = column.Of(column.Date)
	timestampType = column.Of(column.Timestamp)
	voidType      = column.Of(column.Void)
)

// Bind checks a call's arguments, converts them, and returns its expression.
func (f *Function) Bind(call Call) *tree.Expr {
	c := &call
	c.name, c.Args = f.Name(), slices.Clone(c.Args)
	var params []string
	if f.params != "" {
		params = strings.Split(f.params, ", ")
	}
	required := slices.IndexFunc(params, func(p string) bool { return strings.HasSuffix(p, "?") || strings.HasSuffix(p, "...") })
	if required < 0 {
		required = len(params)
	}
	if len(c.Args) < required || len(c.Args) > len(params) && !strings.HasSuffix(f.params, "...") {
		panic(c.At.Errorf("%s cannot take %d arguments", c.name, len(c.Args)).Hintf("write %s", f.Usage()))
	}
	for i, arg := range c.Args {
		if !c.firstPass && c.name != "typeof" {
			arg = cmp.Or(arg.Unrounded, arg)
		}
		kind, _, _ := strings.Cut(strings.TrimRight(params[min(i, len(params)-1)], "?."), " ")
		t := paramType(kind, arg.Type)
		if t == nil {
			panic(c.At.Errorf("argument %d of %s cannot be %s", i+1, c.name, arg.Type).Hintf("write %s", f.Usage()))
		}
		c.Args[i] = c.Cast(arg, t)
	}
	return c.withFirstType(f.bind)
}

// paramType returns the type to which a kind of parameter converts an argument, or nil if it does not take it.
func paramType(kind string, t *column.Type) *column.Type {
	k := t.Kind
	loose := k == column.Void || k.IsText()
	switch {
	case kind == "any", kind == "primitive" && !k.IsNested(), kind == "number" && k.IsNumeric(), kind == "int" && k == column.BigInt,
		kind == "array" && k == column.Array, kind == "map" && k == column.Map, kind == "bytes" && k == column.Binary:
		return t
	case (kind == "string" || kind == "bytes") && !k.IsNested():
		return stringType
	case kind == "int" && (loose || k.IsInteger()):
		return intType
	case kind == "bigint" && (loose || k.IsInteger()):
		return bigintType
	case (kind == "double" || kind == "number") && (loose || k.IsNumeric()):
		return doubleType
	case kind == "boolean" && (k == column.Void || k == column.Boolean):
		return booleanType
	case kind == "date" && (loose || k.IsTime()):
		return dateType
	case kind == "timestamp" && (loose || k.IsTime()):
		return timestampType
	case kind == "array" && k == column.Void:
		return column.ArrayOf(voidType)
	case kind == "map" && k == column.Void:
		return column.MapOf(stringType, voidType)
	}
	return nil
}

// Apply binds a call of another scalar function at the same place.
func (c *Call) Apply(name string, args ...*tree.Expr) *tree.Expr {
	return Lookup(name).Bind(Call{Session: c.Session, At: c.At, Args: args, firstPass: c.firstPass})
}

// with returns the call with other arguments.
func (c *Call) with(args ...*tree.Expr) *Call {
	changed := *c
	changed.Args = args
	return &changed
}

// part returns a step of the call. Its name keeps it from being taken for the function itself, or for another step.
func (c *Call) part(name string, args ...*tree.Expr) *Call {
	step := c.with(args...)
	step.name += " " + name
	return step
}

// converted returns the call with all its arguments cast to one type.
func (c *Call) converted(t *column.Type) *Call {
	args := make([]*tree.Expr, len(c.Args))
	for i, arg := range c.Args {
		args[i] = c.Cast(arg, t)
	}
	return c.with(args...)
}

// withDefaults fills in the last arguments of a function that takes count in all.
func (c *Call) withDefaults(count int, defaults ...*tree.Expr) *Call {
	return c.with(slices.Concat(c.Args, defaults[len(defaults)-(count-len(c.Args)):])...)
}

func (c *Call) kind(arg int) column.Kind { return c.Args[arg].Type.Kind }

// wrongTypes is the error for arguments that do not suit the function or one another.
func (c *Call) wrongTypes() *syntax.Diagnostic {
	var types []string
	for _, arg := range c.Args {
		if !slices.Contains(types, arg.Type.String()) {
			types = append(types, arg.Type.String())
		}
	}
	return c.At.Errorf("%s cannot take %s", c.name, strings.Join(types, " and ")).Hintf("convert with CAST")
}

// constant returns an argument that must be a constant other than NULL.
func (c *Call) constant(arg int) *column.Vector {
	if c.Args[arg].Value == nil || c.Args[arg].IsNull() {
		panic(c.At.Errorf("argument %d of %s must be a constant", arg+1, c.name))
	}
	return c.Args[arg].Value
}

// sql returns the call as an expression of DuckDB's.
func (c *Call) sql(result *column.Type, template string) *tree.Expr {
	return &tree.Expr{Type: result, Op: c.name, Args: c.Args, SQL: template}
}

// native is the binder of a function that DuckDB has.
func native(result *column.Type, template string) binder {
	return func(c *Call) *tree.Expr { return c.sql(result, template) }
}

// placeholder returns the mark of an argument in a template.
func placeholder(arg int) string { return "$" + strconv.Itoa(arg+1) }

// placeholders returns the marks of the arguments from first on.
func (c *Call) placeholders(first int, separator string) string {
	var marks []string
	for i := first; i < len(c.Args); i++ {
		marks = append(marks, placeholder(i))
	}
	return strings.Join(marks, separator)
}

// Text returns a STRING constant.
func Text(s string) *tree.Expr {
	value := column.NewVector(stringType)
	value.AppendBytes([]byte(s))
	return &tree.Expr{Type: stringType, Value: value}
}

// Integer returns a constant of a type that is laid out in integers.
func Integer(t *column.Type, n int64) *tree.Expr {
	value := column.NewVector(t)
	value.AppendInt(n)
	return &tree.Expr{Type: t, Value: value}
}
