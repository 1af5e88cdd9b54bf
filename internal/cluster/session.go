package cluster

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"hiveport/internal/fault"
	"hiveport/internal/hadoop/thrift"
	"hiveport/internal/hql/syntax"
	"hiveport/internal/storage/mount"
)

// Env is what a session needs from the program around it.
type Env struct {
	Home     string
	Scratch  string // where the cluster is to leave rows; "" for the default
	Password string // unless the URL has one
	Mounts   *mount.Table
	Notice   func(text string)
	Progress func(text string)

	patience time.Duration // in place of answerPatience, for tests
}

// Session is a session on the server, for one goroutine.
type Session struct {
	env      Env
	server   *Address
	conn     *thrift.Conn
	handle   thrift.Struct
	isSpark  bool
	settings map[string]string // that the server has been given

	scratch   *scratchArea
	noScratch error  // why there is none
	program   string // the command by which tasks run this program, once it has been added
}

// The numbers in this package's structs are those of the fields in TCLIService.thrift.
const (
	protocolV10     = int32(9)
	firstByColumn   = int32(5) // V6, of Hive 0.13
	dbmsName        = int32(17)
	succeedWithInfo = int32(1)
)

// tidying is how long clearing up may take, even after an interruption.
const tidying = 20 * time.Second

// answerPatience is how long a server may take to log in, or to say how a statement is going, which it holds back for 5 s.
const answerPatience = 3 * time.Minute

// promptly limits what a server does at once, unless it hangs.
func (s *Session) promptly(ctx context.Context) (context.Context, func()) {
	patience := cmp.Or(s.env.patience, answerPatience)
	return context.WithTimeoutCause(ctx, patience, fault.Temporary.Errorf("the server has not answered for %s", patience))
}

var errLost = errors.New("the connection was lost")

// Open starts a session on the first server of the address that answers.
func Open(ctx context.Context, address *Address, env Env) (*Session, error) {
	address.suggest("password", env.Password)
	servers, err := address.servers(ctx)
	for _, server := range servers {
		s := &Session{env: env, server: server, settings: map[string]string{}}
		if err = s.open(ctx); err == nil {
			return s, nil
		} else if s.conn != nil {
			_ = s.conn.Close()
		}
		// Offering a wrong password to each server could lock the account.
		if err = server.explainLogin(ctx, err); errors.Is(err, thrift.ErrDenied) {
			break
		}
	}
	return nil, err
}

func (s *Session) open(ctx context.Context) (err error) {
	ctx, cancel := s.promptly(ctx)
	defer cancel()
	defer func() {
		if deadline, _ := ctx.Deadline(); err != nil && (ctx.Err() != nil || time.Until(deadline) <= 0) {
			<-ctx.Done() // a dial may see the deadline before ctx does
			err = context.Cause(ctx)
		}
	}()
	if s.conn, err = s.server.dial(ctx, s.env.Mounts.Config); err != nil {
		return err
	}
	configuration := map[string]string{}
	if user := s.server.parameters[proxyUser]; user != "" {
		configuration[proxyUser] = user
	}
	if s.server.Database != "" {
		configuration["use:database"] = s.server.Database
	}
	for key, value := range s.server.Settings { // some, such as the queue, are only heeded now
		configuration["set:hiveconf:"+key], s.settings[key] = value, value
	}
	request := thrift.Struct{1: protocolV10, 4: configuration}
	if s.server.is("auth", "noSasl") {
		s.server.suggest("user", s.env.Mounts.Config.User())
		request[2], request[3] = s.server.parameters["user"], s.server.parameters["password"]
	}
	opened, err := s.call(ctx, "OpenSession", request)
	if err != nil {
		return err
	} else if thrift.Get[int32](opened, 2) < firstByColumn {
		return errors.New("Hive before 0.13 is not supported") //nolint:staticcheck // a name
	}
	s.handle = opened.Struct(3)
	about, err := s.call(ctx, "GetInfo", thrift.Struct{1: s.handle, 2: dbmsName})
	s.isSpark = strings.Contains(about.Struct(2).Text(1), "Spark")
	return err
}

// call returns the response to a request, unless its status is an error.
func (s *Session) call(ctx context.Context, method string, request thrift.Struct) (thrift.Struct, error) {
	result, err := s.conn.Call(ctx, method, thrift.Struct{1: request})
	if _, explained := errors.AsType[fault.Kinded](err); explained {
		return nil, err
	} else if err != nil && ctx.Err() != nil {
		return nil, context.Cause(ctx)
	} else if err != nil {
		_ = s.conn.Close() // it may be in the middle of a message
		return nil, fault.Temporary.Errorf("%w: %w", errLost, err)
	}
	response := result.Struct(0)
	if status := response.Struct(1); thrift.Get[int32](status, 1) > succeedWithInfo {
		return nil, failure(status.Text(5), status.Text(3), thrift.Get[[]string](status, 2))
	}
	return response, nil
}

// Close ends the session, and removes its scratch files.
func (s *Session) Close() error {
	ctx, cancel := context.WithTimeout(context.Background(), tidying)
	defer cancel()
	_, _ = s.call(ctx, "CloseSession", thrift.Struct{1: s.handle}) // or else it expires
	_ = s.conn.Close()
	if s.scratch == nil {
		return nil
	}
	return s.scratch.remove()
}

const sparkZone = "spark.sql.session.timeZone"

// Apply gives the server the settings that have changed since the last call.
func (s *Session) Apply(ctx context.Context, settings map[string]string) error {
	if zone := settings[syntax.ZoneSetting]; s.isSpark && zone != "" && !strings.EqualFold(zone, "LOCAL") { // as from SET TIME ZONE
		if own := cmp.Or(settings[sparkZone], zone); own != zone {
			return fault.Query.Errorf("the time zone is set to both %s and, by %s, %s: RESET one", zone, sparkZone, own)
		}
		settings[sparkZone] = zone
	}
	for key := range s.settings {
		if _, kept := settings[key]; !kept {
			if err := s.exec(ctx, "RESET "+key); err != nil {
				return err
			}
			delete(s.settings, key)
		}
	}
	for _, key := range slices.Sorted(maps.Keys(settings)) {
		if value, given := s.settings[key]; !given || value != settings[key] {
			if err := s.exec(ctx, "SET "+key+"="+settings[key]); err != nil {
				return fmt.Errorf("set %s: %w", key, err)
			}
			s.settings[key] = settings[key]
		}
	}
	return nil
}

// setting returns the server's value of a setting, or "".
func (s *Session) setting(ctx context.Context, key string) (string, error) {
	rows, err := s.texts(ctx, statement{text: "SET " + key})
	if err != nil || len(rows) == 0 {
		return "", err
	}
	if row := rows[0]; len(row) > 1 { // as Spark answers
		return strings.TrimPrefix(row[1], "<undefined>"), nil
	}
	_, value, _ := strings.Cut(rows[0][0], "=")
	return value, nil
}

// borrow changes Spark's settings until giveBack is called: it takes none for a single statement.
func (s *Session) borrow(ctx context.Context, settings map[string]string) (giveBack func() error, err error) {
	var undoings []string
	giveBack = func() (err error) {
		for _, undoing := range undoings {
			err = errors.Join(err, s.exec(context.WithoutCancel(ctx), undoing))
		}
		return err
	}
	for key, value := range settings {
		before, err := s.setting(ctx, key)
		if err == nil && before != "" && before != value { // an older Spark may not have the setting
			undoings = append(undoings, "SET "+key+"="+before)
			err = s.exec(ctx, "SET "+key+"="+value)
		}
		if err != nil {
			return giveBack, err
		}
	}
	return giveBack, nil
}
