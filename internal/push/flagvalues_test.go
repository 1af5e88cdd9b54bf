package push

import (
	"io"
	"strings"
	"testing"
	"time"

	"github.com/spf13/pflag"

	"hiveport/internal/column"
)

func TestFlagsAtTheirLimits(t *testing.T) {
	for _, c := range []struct{ flag, good, bad, advice string }{
		{"distribute", "1", "0", "from 1 to 2000"},
		{"distribute", "2000", "2001", "from 1 to 2000"},
		{"distribute", "2", "-1", "from 1 to 2000"},
		{"rate", "0", "-1", "a whole number"},
		{"regions", "10000", "10001", "to 10000"},
		{"salt", "10000", "10001", "to 10000"},
		{"ttl", "1ms", "0", "at least 1ms"},
		{"ttl", "36500d", "36501d", "100 years"},
		{"max-errors", "100%", "101%", "a percentage"},
		{"name", strings.Repeat("n", 200), strings.Repeat("n", 201), "up to 200"},
	} {
		try := func(value string) error {
			options, flags := Defaults(), pflag.NewFlagSet("", pflag.ContinueOnError)
			flags.SetOutput(io.Discard)
			options.Flags(flags)
			if err := flags.Set(c.flag, value); err != nil {
				return err
			}
			return options.check(false)
		}
		if good, bad := try(c.good), try(c.bad); good != nil || bad == nil || !strings.Contains(bad.Error(), c.advice) {
			t.Errorf("--%s: %s gives %v, and %s gives %v", c.flag, c.good, good, c.bad, bad)
		}
	}
}

// FuzzValues checks that a flag reads what it prints, on which jobs resume relies, and that no expiry means "never".
func FuzzValues(f *testing.F) {
	for _, seed := range []string{"7d", "1.5d12h", "90", "0.29%", "1e3", "20MB", "2030-01-01T00:00:00Z", "1900000000"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		for _, value := range []pflag.Value{new(Duration), new(Share)} {
			if value.Set(text) != nil {
				continue
			}
			if printed := value.String(); value.Set(printed) != nil || value.String() != printed {
				t.Errorf("the %s %q is printed as %s, and then as %s", value.Type(), text, printed, value)
			}
		}
		v := column.NewVector(column.Of(column.String))
		v.AppendBytes([]byte(text))
		if at, problem := expiry(v, 0, time.UTC); (at <= 0) == (problem == "") {
			t.Errorf("%q expires at %d, with the problem %q", text, at, problem)
		}
	})
}
