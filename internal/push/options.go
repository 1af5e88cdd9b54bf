package push

import (
	"regexp"
	"strconv"
	"time"

	"github.com/spf13/pflag"

	"hiveport/internal/fault"
	"hiveport/internal/state"
	"hiveport/internal/target"
	"hiveport/internal/target/hbase"
)

// Options are a push's flags. They are saved with its job, so they hold no secret.
type Options struct {
	Key        []string     `json:"key,omitempty"`
	Prefix     string       `json:"prefix,omitempty"`
	As         target.Shape `json:"as,omitempty"`
	TTL        Duration     `json:"ttl,omitempty"`
	ExpireAt   string       `json:"expire_at,omitempty"`
	Version    string       `json:"version,omitempty"`
	Replace    bool         `json:"replace,omitempty"`
	Nulls      string       `json:"nulls"`
	Duplicates string       `json:"duplicates"`
	SkipEmpty  bool         `json:"skip_empty,omitempty"` // empty strings count as NULL, as in the function form

	HBase hbase.Options `json:"hbase,omitzero"`

	Rate       uint64   `json:"rate,omitempty"`
	ByteRate   Size     `json:"byte_rate,omitempty"`
	MaxLatency Duration `json:"max_latency"`
	RetryFor   Duration `json:"retry_for"`
	Sample     Share    `json:"sample,omitzero"`

	PasswordFile string `json:"password_file,omitempty"`
	TLSCA        string `json:"tls_ca,omitempty"`
	TLSCert      string `json:"tls_cert,omitempty"`
	TLSKey       string `json:"tls_key,omitempty"`

	MaxErrors Share `json:"max_errors,omitzero"`
	NoRestore bool  `json:"no_restore,omitempty"`
	Verify    bool  `json:"verify,omitempty"`

	Distribute uint32 `json:"distribute,omitempty"`

	Name          string `json:"name,omitempty"`
	ChangedOnly   bool   `json:"changed_only,omitempty"`
	DeleteMissing bool   `json:"delete_missing,omitempty"`
	AllowEmpty    bool   `json:"allow_empty,omitempty"`
	Force         bool   `json:"force,omitempty"`
	DryRun        bool   `json:"-"`
}

// The values of --nulls and --duplicates.
const (
	deleteNulls = "delete"
	keepNulls   = "keep"

	failDuplicates  = "fail"
	firstDuplicate  = "first"
	lastDuplicate   = "last"
	anyDuplicate    = "any"
	mergeDuplicates = "merge"
)

const mostRate = 1_000_000_000_000

// Defaults returns the options of the push command.
func Defaults() Options {
	return Options{
		Nulls: deleteNulls, Duplicates: failDuplicates,
		MaxLatency: Duration(250 * time.Millisecond),
		RetryFor:   Duration(27 * time.Second), // outlasts a cluster's failover at its default node timeout
	}
}

// FunctionDefaults returns the options of redis_hset, which behaves as the Java function does.
func FunctionDefaults() Options {
	o := Defaults()
	o.Nulls, o.Duplicates, o.SkipEmpty, o.AllowEmpty = keepNulls, mergeDuplicates, true, true
	return o
}

// MappingFlags declares the flags that say what each row becomes. Like the other groups of flags,
// it takes the options' present values as the defaults.
func (o *Options) MappingFlags(f *pflag.FlagSet) {
	f.StringSliceVar(&o.Key, "key", o.Key, "the `columns` of the key, joined by \":\" (default: the first)")
	f.StringVar(&o.Prefix, "prefix", o.Prefix, "`text` to put before every key")
	f.Var(oneOf(&o.As, target.Hash, target.String, target.JSON, target.List, target.Set, target.ZSet, target.ExString, target.ExHash),
		"as", "the `type` to store: hash (default), string, json, list, set, zset, or Tair's exstring or exhash")
	f.Var(positive{&o.TTL}, "ttl", "expire keys after this `duration`, such as 90m or 7d")
	f.StringVar(&o.ExpireAt, "expire-at", o.ExpireAt, "expire each key at the time in this `column`")
	f.StringVar(&o.Version, "version", o.Version, "for exstring and exhash: the load's version, a `number` or a column")
	f.BoolVar(&o.Replace, "replace", o.Replace, "swap each key's whole value, rather than merge into it")
	f.Var(oneOf(&o.Nulls, deleteNulls, keepNulls), "nulls", "the `rule` for what a NULL does to the stored value: delete or keep")
	f.Var(oneOf(&o.Duplicates, failDuplicates, firstDuplicate, lastDuplicate, anyDuplicate, mergeDuplicates),
		"duplicates", "the `rule` for a key repeated with different values: fail, first, last, any or merge")
	o.HBase.MappingFlags(f)
}

// ConnectionFlags declares the flags that say how to reach the target, and how hard to press it.
func (o *Options) ConnectionFlags(f *pflag.FlagSet) {
	f.Var(target.Count(&o.Rate, 0, mostRate), "rate", "the most `rows` a second, over all servers; 0 for no limit")
	f.Var(&o.ByteRate, "byte-rate", "the most keys and values a second, as a `size` such as 20MB")
	f.Var(&o.MaxLatency, "max-latency", "slow down while a ping takes longer than this `duration`; 0 turns that off")
	f.Var(positive{&o.RetryFor}, "retry-for", "stop if the target is down or full for this `duration`")
	f.Var(&o.Sample, "sample", "when verifying, read back only `N` keys, or P%")
	o.CredentialFlags(f)
}

// CredentialFlags declares those of the ConnectionFlags that it takes to be let in.
func (o *Options) CredentialFlags(f *pflag.FlagSet) {
	f.Var(path{&o.PasswordFile}, "password-file", "read the target's password from this `file`")
	f.Var(path{&o.TLSCA}, "tls-ca", "trust the authorities in this PEM `file`")
	f.Var(path{&o.TLSCert}, "tls-cert", "show the client certificate in this PEM `file`")
	f.Var(path{&o.TLSKey}, "tls-key", "the PEM `file` of that certificate's key")
}

// SendingFlags declares the flags about writing that may change when a job is resumed.
func (o *Options) SendingFlags(f *pflag.FlagSet) {
	f.Var(&o.MaxErrors, "max-errors", "succeed with up to `N` rejected rows, or P%, and stop at one more")
	f.BoolVar(&o.NoRestore, "no-restore", o.NoRestore, "never send hashes by RESTORE")
	f.BoolVar(&o.Verify, "verify", o.Verify, "read everything back afterwards")
	f.BoolVar(&o.Force, "force", o.Force, "go on though most keys would be deleted, or the load cannot fit")
	o.HBase.LoadingFlags(f)
}

// Flags declares all of a push's flags.
func (o *Options) Flags(f *pflag.FlagSet) {
	o.MappingFlags(f)
	f.StringVar(&o.Name, "name", o.Name, "tie this run to earlier ones of the same `name`")
	f.BoolVar(&o.ChangedOnly, "changed-only", o.ChangedOnly, "write only what differs from the earlier runs")
	f.BoolVar(&o.DeleteMissing, "delete-missing", o.DeleteMissing, "remove what earlier runs wrote for keys now gone from the source")
	f.BoolVar(&o.AllowEmpty, "allow-empty", o.AllowEmpty, "succeed though the source has no rows")
	f.BoolVar(&o.DryRun, "dry-run", o.DryRun, "show the first commands, and neither connect nor write")
	f.Var(target.Count(&o.Distribute, 1, mostWorkers), "distribute", "have `N` workers on the cluster of --engine do the sending")
	o.HBase.TableFlags(f)
	o.SendingFlags(f)
	o.ConnectionFlags(f)
}

// check refuses options that contradict each other or the source.
func (o *Options) check(ordered bool) error {
	switch {
	case o.TTL != 0 && o.ExpireAt != "":
		return fault.Usage.Errorf("give --ttl or --expire-at, not both")
	case o.Replace && o.Nulls == keepNulls && !o.SkipEmpty:
		return fault.Usage.Errorf("--nulls keep does not go with --replace, which keeps nothing")
	case o.As.Versioned() && o.Version == "":
		return fault.Usage.Errorf("--as %s needs --version: a number that grows from load to load, or a column of such", o.As)
	case !o.As.Versioned() && o.Version != "":
		return fault.Usage.Errorf("--version needs --as exstring or --as exhash")
	case (o.Duplicates == firstDuplicate || o.Duplicates == lastDuplicate) && !ordered:
		return fault.Usage.Errorf("--duplicates %s needs a query that ends in ORDER BY, to say which row that is", o.Duplicates)
	case (o.ChangedOnly || o.DeleteMissing) && o.Name == "":
		return fault.Usage.Errorf("--changed-only and --delete-missing need --name, which ties this run to earlier ones")
	case (o.TLSCert == "") != (o.TLSKey == ""):
		return fault.Usage.Errorf("--tls-cert and --tls-key go together")
	case o.Sample.Given && o.Sample.Amount == 0:
		return fault.Usage.Errorf("--sample must be more than zero")
	case o.Name != "":
		return checkName(o.Name)
	}
	return nil
}

// checkName accepts names that are safe as folder names and cannot be taken for another way to name a job.
func checkName(name string) error {
	_, notNumber := strconv.ParseInt(name, 10, 64)
	if !regexp.MustCompile(`^[\pL\pN_][\pL\pN_.:@=-]*$`).MatchString(name) || len(name) > 200 || notNumber == nil || name == state.Last {
		return fault.Usage.Errorf(`%q cannot be a name: use up to 200 letters, digits and "_.:@=-", but not a number or "last"`, name)
	}
	return nil
}
