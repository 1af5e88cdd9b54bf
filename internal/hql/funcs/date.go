package funcs

import (
	"bytes"
	"strings"
	"time"

	"hiveport/internal/column"
	"hiveport/internal/format/columnar"
	"hiveport/internal/hql/tree"
	"hiveport/internal/java"
)

func dateFunctions() []Function {
	const moment, day = "primitive time", "date day"
	functions := []Function{
		{"current_date", "", "The day on which the statement began.", func(c *Call) *tree.Expr { return c.Cast(c.Apply("current_timestamp"), dateType) }},
		{"current_timestamp", "", "The time at which it began.", func(c *Call) *tree.Expr {
			now := c.Now.Truncate(time.Millisecond)
			return c.strict(timestampType, func(r *row) { r.AppendSeconds(now.Unix()+java.Offset(now.Unix(), c.Zone), int32(now.Nanosecond())) })
		}},
		{"to_date", day, "The DATE.", func(c *Call) *tree.Expr { return c.Args[0] }},
		{"year", moment, "The year, or the years of an interval.", timePart(dateType, func(t time.Time) int { return max(t.Year(), 1-t.Year()) })},
		{"quarter", moment, "1 to 4.", timePart(dateType, func(t time.Time) int { return (int(t.Month()) + 2) / 3 })},
		{"month", moment, "1 to 12.", timePart(dateType, func(t time.Time) int { return int(t.Month()) })},
		{"day dayofmonth", moment, "1 to 31.", timePart(dateType, time.Time.Day)},
		{"dayofweek", moment, "1 for Sunday to 7.", onWrittenDate(timePart(dateType, func(t time.Time) int { return int(t.Weekday()) + 1 }))},
		{"weekofyear", moment, "The ISO week.", timePart(dateType, func(t time.Time) int { _, week := t.ISOWeek(); return week })},
		{"hour", moment, "0 to 23.", timePart(timestampType, time.Time.Hour)},
		{"minute", moment, "0 to 59.", timePart(timestampType, time.Time.Minute)},
		{"second", moment, "0 to 59.", timePart(timestampType, time.Time.Second)},
		{"date_add", "primitive day, int days", "A later DATE.", onWrittenDate(addDays(1))},
		{"date_sub", "primitive day, int days", "An earlier DATE.", onWrittenDate(addDays(-1))},
		{"datediff", "date end, date start", "The days between them.", native(intType, "$1 - $2")},
		{"add_months", "timestamp time, int months, string pattern?", "A later day, as a string. The last of a month stays the last.", addMonths},
		{"months_between", "timestamp end, timestamp start, boolean round?", "The months between them, with days as 31sts.", monthsBetween},
		{"last_day", day, "The last day of the month, as a string.", dayText(func(r *row) (time.Time, bool) { return lastDay(r.time(0)), true })},
		{"next_day", "date day, string weekday", "The next such day of the week, as a string.", dayText(nextDay)},
		{"trunc", "primitive x, primitive unit?", "The first day of the `MM`, `Q` or `YY`, as a string; or a number cut to some digits.", trunc},
		{"date_format", "timestamp time, string pattern", "The time in a java.time pattern.", dateFormat},
		{"from_unixtime", "bigint seconds, string pattern?", "Seconds since 1970 as the session's clock shows them.", fromUnixTime},
		{"unix_timestamp to_unix_timestamp", "primitive time?, string pattern?", "The seconds since 1970. NULL for text that does not fit the pattern.", unixTimestamp},
		{"to_epoch_milli", moment, "The milliseconds since 1970. A TIMESTAMP is read as UTC.", func(c *Call) *tree.Expr {
			if !c.kind(0).IsTime() {
				panic(c.wrongTypes())
			}
			return c.strict(bigintType, func(r *row) { r.AppendInt(r.time(0).UnixMilli()) })
		}},
		{"tumbling_window", "timestamp time, primitive interval, timestamp origin?", "The start of the time's window, when they follow one another from 1970 or the origin.", tumblingWindow},
		{"datetime_legacy_hybrid_calendar", moment, "The same day as the Julian calendar named it, before 15 October 1582.", hybridCalendar},
		{"from_utc_timestamp", "primitive time, string zone", "What a zone's clock shows at a time in UTC.", changeZone(func(s int64, zone *time.Location) int64 {
			return s + java.Offset(s, zone)
		})},
		{"to_utc_timestamp", "primitive time, string zone", "The reverse.", changeZone(java.Instant)},
	}
	for _, unit := range []string{"year", "quarter", "month", "week", "day", "hour", "minute", "second"} {
		floor := strict(timestampType, func(r *row) { r.putTime(floorTime(r.time(0), unit)) })
		functions = append(functions, Function{"floor_" + unit, "timestamp time", "`FLOOR(time TO " + unit + ")`.", floor})
	}
	return functions
}

// timePart is the binder of a function that reads a part of a time, once that has type t, or of an interval.
func timePart(t *column.Type, part func(time.Time) int) binder {
	return func(c *Call) *tree.Expr {
		if isInterval(c.kind(0)) {
			return intervalPart(c)
		}
		if paramType("date", c.Args[0].Type) == nil {
			panic(c.wrongTypes())
		}
		return c.converted(t).strict(intType, func(r *row) { r.AppendInt(int64(part(r.time(0)))) })
	}
}

// writtenDate is a cast to DATE, except that a time alone is NULL and not today.
func (c *Call) writtenDate(e *tree.Expr) *tree.Expr {
	if !e.Type.Kind.IsText() {
		return c.Cast(e, dateType)
	}
	return c.part("date", e).vectorised(dateType, func(dates *column.Vector, args []*column.Vector, rows int) error {
		column.Cast(dates, args[0])
		for i, text := range args[0].Bytes[:rows] {
			if clock := bytes.TrimSpace(text); len(clock) > 2 && clock[2] == ':' {
				dates.Null[i] = true
			}
		}
		return nil
	})
}

func onWrittenDate(bind binder) binder {
	return func(c *Call) *tree.Expr {
		if paramType("date", c.Args[0].Type) == nil {
			panic(c.At.Errorf("argument 1 of %s cannot be %s", c.name, c.Args[0].Type).Hintf("give a date, a timestamp or a string"))
		}
		c.Args[0] = c.writtenDate(c.Args[0])
		return bind(c)
	}
}

func addDays(sign int64) binder {
	return strict(dateType, func(r *row) { r.AppendInt(column.Wrap(r.int(0)+sign*r.int(1), column.Int)) })
}

func lastDay(t time.Time) time.Time {
	year, month, day := t.Date()
	return t.Add(time.Duration(column.DaysInMonth(int64(year), int64(month))-int64(day)) * 24 * time.Hour)
}

// plusMonths stops at the month's last day, where AddDate would run over.
func plusMonths(t time.Time, months int64) time.Time {
	year, month, day := t.Date()
	years, before := columnar.FloorDiv(int64(year)*12+int64(month-1)+months, 12)
	clock := time.Duration(t.Unix()-column.DayOf(t.Unix())*column.SecondsPerDay)*time.Second + time.Duration(t.Nanosecond())
	day = min(day, int(column.DaysInMonth(years, before+1)))
	return time.Date(int(years), time.Month(before+1), day, 0, 0, 0, 0, time.UTC).Add(clock)
}

func dayText(find func(*row) (time.Time, bool)) binder {
	return strict(stringType, func(r *row) {
		if t, ok := find(r); ok {
			r.put(column.AppendTime(r.scratch, t, time.DateOnly))
		}
	})
}

func nextDay(r *row) (time.Time, bool) {
	name := string(r.text(1))
	for days := 1; days <= 7; days++ {
		t := r.time(0).Add(time.Duration(days) * 24 * time.Hour)
		full := t.Weekday().String()
		if strings.EqualFold(name, full) || strings.EqualFold(name, full[:2]) || strings.EqualFold(name, full[:3]) {
			return t, true
		}
	}
	return time.Time{}, false
}

func addMonths(c *Call) *tree.Expr {
	c = c.withDefaults(3, Text("yyyy-MM-dd"))
	// Here Hive uses SimpleDateFormat, whose other letters differ.
	if pattern := string(c.constant(2).Bytes[0]); strings.ContainsAny(pattern, "SuFLXZz[]") {
		panic(c.At.Unsupported("add_months with the pattern " + pattern))
	}
	pattern := compiled(c, 2, java.CompileDatePattern)
	return c.strict(stringType, func(r *row) {
		t := plusMonths(r.time(0), r.int(1))
		if r.time(0).Day() == lastDay(r.time(0)).Day() {
			t = lastDay(t)
		}
		r.put(bytes.TrimPrefix(pattern(r).AppendFormat(r.scratch, t), []byte("+")))
	})
}

func monthsBetween(c *Call) *tree.Expr {
	return c.withDefaults(3, Integer(booleanType, 1)).strict(doubleType, func(r *row) {
		end, start := r.time(0), r.time(1)
		months := float64((end.Year()-start.Year())*12 + int(end.Month()-start.Month()))
		if end.Day() != start.Day() && (end.Day() != lastDay(end).Day() || start.Day() != lastDay(start).Day()) {
			intoMonth := func(t time.Time) int64 { return t.Unix() - floorTime(t, "month").Unix() }
			if months += float64(intoMonth(end)-intoMonth(start)) / (31 * column.SecondsPerDay); r.int(2) == 1 {
				months = roundFloat(months, 8, column.HalfUp)
			}
		}
		r.AppendFloat(months)
	})
}

func floorTime(t time.Time, unit string) time.Time {
	year, month, day := t.Date()
	switch unit {
	case "year":
		month, day = 1, 1
	case "quarter":
		month, day = month-(month-1)%3, 1
	case "month":
		day = 1
	case "week":
		day -= (int(t.Weekday()) + 6) % 7
	case "hour":
		return t.Truncate(time.Hour)
	case "minute":
		return t.Truncate(time.Minute)
	case "second":
		return t.Truncate(time.Second)
	}
	return time.Date(year, month, day, 0, 0, 0, 0, time.UTC)
}

func trunc(c *Call) *tree.Expr {
	if c.kind(0).IsNumeric() {
		return truncateNumber(c.withDefaults(2, Integer(intType, 0)))
	}
	if len(c.Args) != 2 {
		panic(c.At.Errorf("trunc of a date needs a unit").Hintf("write trunc(day, 'MM')"))
	}
	units := map[string]string{
		"MONTH": "month", "MON": "month", "MM": "month", "QUARTER": "quarter", "Q": "quarter", "YEAR": "year", "YYYY": "year", "YY": "year",
	}
	return dayText(func(r *row) (time.Time, bool) {
		unit, ok := units[string(r.text(1))]
		return floorTime(r.time(0), unit), ok
	})(c.with(c.writtenDate(c.Args[0]), c.Cast(c.Args[1], stringType)))
}

func hybridCalendar(c *Call) *tree.Expr {
	if c.kind(0) != column.Date && c.kind(0) != column.Timestamp {
		panic(c.wrongTypes())
	}
	return c.strict(c.Args[0].Type, func(r *row) { r.putTime(withDay(r.time(0), columnar.FromHybrid)) })
}
