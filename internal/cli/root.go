package cli

import (
	"context"
	"errors"
	"os"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"golang.org/x/term"

	"hiveport/internal/fault"
	"hiveport/internal/runner"
)

const rootHelp = `hiveport runs HiveQL against a Hive warehouse, and moves rows in and out of it.
With nothing to run it reads statements from standard input, or shows a prompt.

Exit codes: 0 complete, 1 other failure, 2 usage, 3 partly written or differences found,
4 query rejected, 5 worth retrying, 130 interrupted, 141 output closed.`

const rootExamples = `  hiveport -e 'select kind, count(*) from shop.user_profile group by kind'
  hiveport -f daily.hql --hivevar day=2024-03-01
  hiveport push shop.user_profile redis://127.0.0.1:7000 --prefix user:`

// Commands returns the tree of commands, for its documentation.
func Commands() *cobra.Command { return new(app).rootCommand() }

// rootCommand takes the place of the hive command, and holds all the others.
func (a *app) rootCommand() *cobra.Command {
	var statements, files []string
	root := &cobra.Command{
		Use: "hiveport [-e SQL | -f FILE]", Short: "Run HiveQL, and move rows in and out of a Hive warehouse", Long: rootHelp, Example: rootExamples,
		SilenceUsage: true, SilenceErrors: true, Version: version(),
	}
	root.Args = func(_ *cobra.Command, args []string) error {
		if len(args) == 0 {
			return nil
		}
		hint := "to run HiveQL, put it in quotes after -e"
		if similar := root.SuggestionsFor(args[0]); len(similar) > 0 {
			hint = "did you mean " + similar[0] + "?"
		}
		return errors.New("unknown command " + args[0] + ": " + hint)
	}
	root.SetVersionTemplate("hiveport {{.Version}}\n")
	root.Flags().Bool("version", false, "print the version")
	root.Flags().BoolVarP(&a.options.Verbose, "verbose", "v", false, "show each statement before it runs")
	root.SuggestionsMinimumDistance = 2
	root.Flags().StringArrayVarP(&statements, "execute", "e", nil, "run this `SQL`")
	root.Flags().StringArrayVarP(&files, "file", "f", nil, "run the script in this `FILE`")
	root.MarkFlagsMutuallyExclusive("execute", "file")
	a.addCommonFlags(root.PersistentFlags())
	root.RunE = a.withSession(func(ctx context.Context, _ []string) error { return a.runScripts(ctx, statements, files) })
	root.AddCommand(a.pushCommand(), a.verifyCommand(), a.jobsCommand(), a.loadCommand(), a.serveCommand(), a.bulkloadCommand(),
		a.workerCommand(), a.doctorCommand())
	offerChoices(root)
	return root
}

// offerChoices has shells complete each flag that takes one of a few words.
func offerChoices(command *cobra.Command) {
	offer := func(flag *pflag.Flag) {
		if value, ok := flag.Value.(interface{ Choices() []string }); ok { // registering fails only for an unknown flag
			_ = command.RegisterFlagCompletionFunc(flag.Name, cobra.FixedCompletions(value.Choices(), cobra.ShellCompDirectiveNoFileComp))
		}
	}
	command.Flags().VisitAll(offer)
	command.PersistentFlags().VisitAll(offer)
	for _, child := range command.Commands() {
		offerChoices(child)
	}
}

func (a *app) runScripts(ctx context.Context, statements, files []string) error {
	for _, script := range statements {
		if err := a.session.Run(ctx, "", script); err != nil {
			return err
		}
	}
	if len(statements)+len(files) > 0 {
		return a.runFiles(ctx, files)
	}
	if isTerminal(a.stdin) {
		return a.prompt(context.WithoutCancel(ctx))
	}
	var script strings.Builder
	if err := runner.CopyInput(ctx, &script, a.stdin); err != nil {
		return err
	}
	return a.session.Run(ctx, "", script.String())
}

func (a *app) runFiles(ctx context.Context, files []string) error {
	for _, file := range files {
		script, err := os.ReadFile(file)
		if err != nil {
			return fault.Usage.Errorf("%w", err)
		}
		if err := a.session.Run(ctx, file, string(script)); err != nil {
			return err
		}
	}
	return nil
}

func isTerminal(stream any) bool {
	file, ok := stream.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}
