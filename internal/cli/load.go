package cli

import (
	"context"

	"github.com/spf13/cobra"

	"hiveport/internal/fault"
	"hiveport/internal/ingest"
	"hiveport/internal/ingest/decode"
	"hiveport/internal/runner"
)

const loadHelp = `Load the rows of JSON, JSON Lines, CSV, TSV, Parquet or ORC files into a table, all or none.
Text may be gzipped. With no FILE, or for -, it reads standard input. Columns match by name; missing ones are NULL.`

const loadExamples = `  hiveport load parts.csv shop.parts --create parquet
  hiveport load day/*.jsonl.gz shop.orders --partition ds=2024-03-01 --overwrite
  hiveport load export.csv shop.orders --encoding gbk --max-errors 1%`

func (a *app) loadCommand() *cobra.Command {
	load := &runner.Load{Stdin: a.stdin}
	command := &cobra.Command{
		Use: "load FILE... TABLE", Short: "Load files into a table", Long: loadHelp, Example: loadExamples, Args: cobra.MinimumNArgs(1),
	}
	flags := command.Flags()
	flags.StringArrayVar(&load.Partitions, "partition", nil, "write to the partition `KEY=VALUE`; with --create, KEY alone partitions by that column")
	flags.BoolVar(&load.Overwrite, "overwrite", false, "replace the table, or the partitions that get rows")
	flags.BoolVar(&load.AllowEmpty, "allow-empty", false, "accept an empty file, and an overwrite with no rows")
	flags.StringVar(&load.Create, "create", "", "make a missing table in this `FORMAT`, such as parquet, orc or text")
	flags.StringVar(&load.Delimiter, "delimiter", "", "the field delimiter of a table created as text, a `CHARACTER`")
	flags.Var(&load.MaxErrors, "max-errors", "load the rest in spite of `N` bad rows, or P%")
	flags.StringVar(&load.Encoding, "encoding", "", "the text's `ENCODING`, such as gbk (default UTF-8)")
	flags.BoolVar(&load.NoHeader, "no-header", false, "CSV has no header, and the table's columns in order")
	flags.BoolVar(&load.NoQuotes, "no-quotes", false, "a quote in CSV or TSV is plain text")
	comma := flags.Bool("decimal-comma", false, "numbers in CSV have a decimal comma")
	point := flags.Bool("decimal-point", false, "numbers in CSV have a decimal point")
	command.MarkFlagsMutuallyExclusive("decimal-comma", "decimal-point")
	flags.Func("separator", "the `CHARACTER` between the cells of CSV (default: what the header shows)", func(text string) (err error) {
		load.Separator, err = ingest.ParseSeparator(text)
		return err
	})
	flags.Func("date-order", "read 01/02/2024 in this `ORDER`, dmy or mdy", func(text string) (err error) {
		load.DateOrder, err = decode.ParseDateOrder(text)
		return err
	})
	command.RunE = a.withSession(func(ctx context.Context, args []string) error {
		if *comma {
			load.DecimalMark = ','
		} else if *point {
			load.DecimalMark = '.'
		}
		load.Files, load.Into = args[:len(args)-1], args[len(args)-1]
		if len(load.Files) == 0 && isTerminal(a.stdin) {
			return fault.Usage.Errorf("give the files and then the table, as in hiveport load parts.csv shop.parts")
		} else if len(load.Files) == 0 {
			load.Files = []string{"-"}
		}
		return a.session.Load(ctx, load)
	})
	return command
}
