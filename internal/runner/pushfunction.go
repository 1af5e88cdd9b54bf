package runner

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"hiveport/internal/column"
	"hiveport/internal/fault"
	"hiveport/internal/plan"
	"hiveport/internal/push"
)

// pushSettings begins the settings that stand for push's flags.
const pushSettings = "hiveport."

// withPushes carries out the query's calls of redis_hset, then has consume run the rest of it.
// Rows that were rejected give 0 there, and an error afterwards.
func (s *Session) withPushes(ctx context.Context, query *plan.Query, consume func() error) (err error) {
	if len(query.Pushes) == 0 {
		return consume()
	}
	options, err := withSettings(push.FunctionDefaults(), s.settings)
	if err != nil {
		return err
	} else if options.Name != "" && len(query.Pushes) > 1 {
		return fault.Query.Errorf("hiveport.name is for one call of redis_hset, and this statement has %d", len(query.Pushes))
	}
	var rejections error
	for _, call := range query.Pushes {
		defer func() { err = errors.Join(err, s.engine.Drop(context.WithoutCancel(ctx), call.Table)) }()
		report, err := s.pushCall(ctx, query, call, options)
		if report == nil || !report.Ended() {
			return err
		}
		rejections = errors.Join(rejections, err)
		call.Outcome.Eval = func(args *column.Batch, result *column.Vector) error {
			for row, ticket := range args.Vectors[0].Ints {
				if args.Vectors[0].Null[row] {
					result.AppendNull()
				} else {
					result.AppendBool(report.Stored(ticket))
				}
			}
			return nil
		}
	}
	return errors.Join(consume(), rejections)
}

func (s *Session) pushCall(ctx context.Context, query *plan.Query, call *plan.Push, options push.Options) (*push.Report, error) {
	address, err := push.ParseTarget(redisURL(call.Address))
	if err != nil {
		return nil, fault.Query.Errorf("the first argument of redis_hset must be HOST:PORT or a URL: %w", err)
	}
	return s.watchPush(s.Stderr, func(env *push.Env) (*push.Report, error) {
		source := push.Source{
			Columns: []column.Field{{Name: "key", Type: call.Spool.Args[0]}, {Name: "fields", Type: call.Spool.Args[1]}},
			Feed: func(ctx context.Context, add func(*column.Batch, *column.Vector) error) error {
				call.Spool.Eval = add
				s.countParts(query, env.Progress)
				return s.engine.Store(ctx, call.Table, &plan.Query{SQL: call.SQL, Scans: query.Scans, Funcs: query.Funcs})
			},
		}
		if s.engineAddress == nil && !slices.ContainsFunc(query.Scans, func(scan *plan.Scan) bool { return scan.Script != nil }) {
			source.FeedAgain = func(ctx context.Context, add func(*column.Batch, *column.Vector) error) error {
				call.Spool.Eval = add
				if err := s.engine.Drop(ctx, call.Table); err != nil {
					return err
				}
				return s.engine.StoreInOrder(ctx, call.Table, &plan.Query{SQL: call.SortedSQL, Scans: query.Scans, Funcs: query.Funcs})
			}
		}
		return env.Push(ctx, source, address, options)
	})
}

// redisURL completes the first argument of redis_hset.
func redisURL(address string) string {
	if !strings.Contains(address, "://") {
		return "redis://" + address
	}
	return address
}

// withSettings reads settings such as hiveport.rate and hiveport.max.errors as push's flags.
func withSettings(options push.Options, settings map[string]string) (push.Options, error) {
	for key, value := range settings {
		name, ours := strings.CutPrefix(strings.ToLower(key), pushSettings)
		if !ours {
			continue
		}
		flags := pflag.NewFlagSet("", pflag.ContinueOnError)
		options.Flags(flags)
		switch name = strings.NewReplacer(".", "-", "_", "-").Replace(name); name {
		case "key", "as", "expire-at", "version":
			return options, fmt.Errorf("%s does not apply to redis_hset: use hiveport push", key)
		}
		flag := flags.Lookup(name)
		if flag == nil {
			return options, fmt.Errorf("there is no setting %s: those that begin with hiveport. are the flags in hiveport push --help", key)
		} else if err := flag.Value.Set(value); err != nil {
			return options, fmt.Errorf("%s: %w", key, err)
		}
	}
	return options, nil
}
