package cluster

import (
	"math/rand/v2"
	"strings"
	"testing"

	"hiveport/internal/column"
	"hiveport/internal/hql/syntax"
)

func TestAddress(t *testing.T) {
	for url, want := range map[string]string{
		"hive2://h": "hive2://h:10000/",
		"jdbc:hive2://a:1,[::1]:2/db;user=u;password=p@ss;ssl=true;trustStorePassword=x?k=v#n=v": "hive2://a:1,[::1]:2/db;ssl=true;user=u",
		"hive2://u:p%40@h/;http.header.Key=x":                                                    "hive2://h:10000/;user=u",
		"hive2://z;serviceDiscoveryMode=zooKeeper":                                               "hive2://z:2181/;serviceDiscoveryMode=zooKeeper",
		"hive2://h/?hive.server2.transport.mode=http":                                            "hive2://h:10000/;transportMode=http",
		"hive2://h/;principal=hive/_HOST@R":                                                      "hive2://h:10000/;principal=hive/_HOST@R",
		"hive2://h/;PWD=x;OAuth2Secret=y;auth=noSasl":                                            "hive2://h:10000/;auth=noSasl",
		"hive2://h:port/;password=hunter2":                                                       "--engine must name its servers as HOST:PORT[,HOST:PORT]",
		"hive2://h/;auth=browser":                                                                "--engine: auth=browser is not supported",
	} {
		address, err := ParseAddress(url)
		if err != nil && err.Error() != want || err == nil && address.String() != want {
			t.Errorf("%s gives %v, %v; want %s", url, address, err, want)
		}
	}
}

func TestMastersOfOneMachine(t *testing.T) {
	for master, want := range map[string]bool{"local": true, "local[*]": true, "spark://127.0.0.1:7077": true, "spark://localhost:7077": true,
		"": false, "yarn": false, "spark://h:7077": false, "spark://localhost:7077,h:7077": false, "k8s://https://127.0.0.1:6443": false} {
		if isOneMachine(master) != want {
			t.Errorf("%q: want %v", master, want)
		}
	}
}

func TestInsertClauseGoesWhereHiveWantsIt(t *testing.T) {
	for _, want := range []string{
		"INTO select 1",
		"with a(x) as (select 1), b as (select ')') INTO (select * from a) union select 2",
		"from (select 1) t INTO select t.select",
	} {
		source := &syntax.Source{Text: strings.Replace(want, "INTO ", "", 1)}
		if got := strings.TrimSpace(outline(syntax.Words(source)).inserting("INTO")); got != want || !IsQuery(source) {
			t.Errorf("got %s, want %s", got, want)
		}
	}
	for _, text := range []string{"with a as (select 1) insert into t select 1", "from t insert into u select 1", "show tables"} {
		if IsQuery(&syntax.Source{Text: text}) {
			t.Errorf("%s is not a query", text)
		}
	}
}

var dividedQueries = map[string]string{
	"select k, db.redis_hset('h', k, f(m)) ok from t limit 5": "select k, 0 AS __c1, k AS __c2, f(m) AS __c3 from t limit 5 | " +
		"SELECT __c0 AS k, db.redis_hset('h', __c2, __c3) ok FROM __cluster_rows",
	"with w as (select 1) select count(*) from (select if(a > 1, redis_hset('h', 'k', m), 0) r from w) x": "with w as (select 1) select 0 AS __c0, a > 1 AS __c1, m AS __c2 from w | " +
		"select count(*) from ( SELECT if(__c1, redis_hset('h', 'k', __c2), 0) r FROM __cluster_rows ) x",
	"from t select sum(redis_hset('h', k, m)) where a": "from t select 0 AS __c0, k AS __c1, m AS __c2 where a | " +
		"SELECT sum(redis_hset('h', __c1, __c2)) FROM __cluster_rows",
	"select sum(redis_hset('h', k, m)) from t limit 1":                              "with LIMIT",
	"select sum(redis_hset('h', k, m)) from t group by a":                           "inside an aggregate",
	"select k from t where redis_hset('h', k, m) = 1":                               "outside the items",
	"select redis_hset('h', k, m) from t union select redis_hset('h', k, m) from u": "outside the items",
	"select a from (select redis_hset('h', k, m) a from t) x where `redis_hset`()":  "outside the items",
	"with w as (select redis_hset('h', k, m) from t) select * from w":               "outside the items",
	"select *, redis_hset('h', k, m) from t":                                        "beside *",
}

func TestDivide(t *testing.T) {
	for query, want := range dividedQueries {
		d, err := Divide(&syntax.Source{Text: query})
		if err != nil {
			if !strings.Contains(err.Error(), want) {
				t.Errorf("%s: %v", query, err)
			}
		} else if got := strings.Join(strings.Fields(strings.ReplaceAll(d.Remote+" | "+d.Local([]string{"k"}), "`", "")), " "); got != want {
			t.Errorf("%s:\n got %s\nwant %s", query, got, want)
		}
	}
}

// FuzzDivide checks that no call is ever left for the cluster.
func FuzzDivide(f *testing.F) {
	for query := range dividedQueries {
		f.Add(query)
	}
	f.Fuzz(checkNoCallIsSent)
}

func checkNoCallIsSent(t *testing.T, text string) {
	if d, err := Divide(&syntax.Source{Text: text}); err == nil && d != nil {
		if again, err := Divide(&syntax.Source{Text: d.Remote}); again != nil || err != nil {
			t.Fatalf("for %s the cluster would be sent %s", text, d.Remote)
		}
	}
}

func TestDivideShuffledWords(t *testing.T) {
	words := strings.Fields("select select from with as ( ( ) ) , redis_hset( redis_hset( sum( a 1 when then union distinct limit order by *")
	random := rand.New(rand.NewPCG(1, 2))
	for range 3000 {
		text := []string{"select ", "with ", "from ", "("}[random.IntN(4)]
		for range random.IntN(12) {
			text += words[random.IntN(len(words))] + " "
		}
		checkNoCallIsSent(t, text)
	}
}

func FuzzNested(f *testing.F) {
	f.Add(`{1:[{"a":"x\"","b":{1:2.5}},null],2:[]}`)
	t, _ := column.ParseType("map<int,array<struct<a:string,b:uniontype<int,double>>>>")
	f.Fuzz(func(test *testing.T, text string) {
		v, again := column.NewVector(t), column.NewVector(t)
		if !(&nestedParser{rest: []byte(text)}).value(v) {
			return
		}
		printed := column.AppendJSON(nil, v, 0)
		if !(&nestedParser{rest: printed}).value(again) || string(column.AppendJSON(nil, again, 0)) != string(printed) {
			test.Errorf("%s is not read back", printed)
		}
	})
}

// FuzzTexts covers the URL, and what servers say in ZooKeeper, in errors and in plans.
func FuzzTexts(f *testing.F) {
	for _, seed := range []string{"jdbc:hive2://u:p@a:1,[::1]/d%3B;ssl=true?k=v#n=v", "hive.server2.thrift.bind.host=h;hive.server2.thrift.port=1",
		"FAILED: x\n\tat a.b(\nCaused by: c: d", "*a.B:text:1:-2", "int:map<int,struct<a:int>>", "with a as (select 1) from a select 1 limit 2"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if address, err := ParseAddress(text); err == nil {
			if again, err := ParseAddress(address.String()); err != nil || !again.SameServers(address) {
				t.Errorf("%q is saved as %s, which gives %v, %v", text, address, again, err)
			}
		}
		if server := (&Address{parameters: map[string]string{}}).published(text); len(server.hosts) != 1 {
			t.Errorf("%q names %q", text, server.hosts)
		}
		if said := failure(text, "", []string{text}).Error(); len(said) > 3100 {
			t.Errorf("an error of %d bytes", len(said))
		}
		if list := strings.TrimSpace(text); list != "" {
			if types := resultTypes([][]string{{"directory: -ext-"}, {"columns.types " + list}}); !strings.HasPrefix(list, strings.Join(types, ":")) {
				t.Errorf("%q has the types %q", list, types)
			}
		}
		if source := (&syntax.Source{Text: text}); IsQuery(source) && !strings.Contains(outline(syntax.Words(source)).unlimited().inserting("INTO"), "INTO") {
			t.Errorf("%q got no INSERT clause", text)
		}
	})
}
