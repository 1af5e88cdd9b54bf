package runner

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"hiveport/internal/catalog"
	"hiveport/internal/fault"
	"hiveport/internal/format/text"
	"hiveport/internal/hql/funcs"
	"hiveport/internal/hql/syntax"
	"hiveport/internal/java"
	"hiveport/internal/push"
	"hiveport/internal/table"
)

// Set is SET for the command line, whose values outlast RESET.
func (s *Session) Set(key, value string) error {
	err := s.assign(key, value)
	s.initial = maps.Clone(s.settings)
	return err
}

// assign sets a setting, or a variable if key starts with "hivevar:" or "system:".
// Hive has thousands of settings; those that mean nothing here are kept and have no effect.
func (s *Session) assign(key, value string) error {
	key = strings.TrimPrefix(key, "hiveconf:")
	switch prefix, _, _ := strings.Cut(key, ":"); prefix {
	case "hivevar", "system":
		s.variables[key] = value
		return nil
	case "env":
		return fmt.Errorf("%s cannot be set: use hivevar: instead", key)
	}
	if only, found := fixedSettings()[key]; found && !strings.EqualFold(value, only) && s.engineAddress == nil {
		return fmt.Errorf("%s=%s is not supported: it changes Hive's answers, and can only be %q", key, value, only)
	}
	if key == syntax.ZoneSetting {
		if _, err := loadZone(value); err != nil {
			return err
		}
	}
	if _, err := withSettings(push.Options{}, map[string]string{key: value}); err != nil {
		return err
	}
	s.settings[key] = value
	return nil
}

// fixedSettings change what Hive reads, writes or answers, and are followed only at their defaults.
func fixedSettings() map[string]string {
	return map[string]string{
		"hive.autogen.columnalias.prefix.includefuncname": "false",
		"hive.autogen.columnalias.prefix.label":           "_c",
		"hive.cli.print.escape.crlf":                      "false",
		"hive.decode.partition.name":                      "false",
		"hive.default.serde":                              text.LazySimple,
		"hive.exec.default.partition.name":                catalog.DefaultPartition,
		"hive.lazysimple.extended_boolean_literal":        "false",
		"hive.test.currenttimestamp":                      "",
		"hive.test.mode":                                  "false",
		"hive.typecheck.on.insert":                        "true",
		"hive.use.googleregex.engine":                     "false",
	}
}

// lookUp finds a variable by its full name, or a setting by its own.
func (s *Session) lookUp(name string) (string, bool) {
	if variable, isEnv := strings.CutPrefix(name, "env:"); isEnv {
		return os.LookupEnv(variable)
	}
	if value, found := s.variables[name]; found {
		return value, true
	}
	if name == "system:user.name" {
		return userName(), true
	}
	value, found := s.settings[strings.TrimPrefix(name, "hiveconf:")]
	return value, found
}

func (s *Session) set(st *syntax.Set) error {
	if st.Assign {
		if err := s.assign(st.Key, st.Value); err != nil {
			return st.Errorf("%v", err)
		}
		return nil
	}
	names := []string{st.Key}
	if st.Key == "" || st.Key == "-v" {
		names = slices.Concat(slices.Sorted(maps.Keys(s.settings)), slices.Sorted(maps.Keys(s.variables)))
	}
	for i, name := range names {
		names[i] = name + " is undefined"
		if value, found := s.lookUp(name); found {
			names[i] = fault.Redact(name + "=" + value)
		}
	}
	return s.printText("set", names)
}

func (s *Session) reset(st *syntax.Reset) {
	chosen := func(key, _ string) bool { return len(st.Keys) == 0 || slices.Contains(st.Keys, key) }
	maps.DeleteFunc(s.settings, chosen)
	for key, value := range s.initial {
		if chosen(key, value) && !st.ToDefault {
			s.settings[key] = value
		}
	}
}

func (s *Session) enabled(setting string, byDefault bool) bool {
	return (&funcs.Session{Settings: s.settings}).Enabled(setting, byDefault)
}

// number returns the first of the settings that is set, or else otherwise.
func (s *Session) number(otherwise int, settings ...string) (int, error) {
	for _, setting := range settings {
		if text, found := s.settings[setting]; found {
			n, err := strconv.Atoi(text)
			if err != nil {
				return 0, fault.Query.Errorf("%s must be a whole number, not %q", setting, text)
			}
			return n, nil
		}
	}
	return otherwise, nil
}

func (s *Session) reducers() (int, error) {
	return s.number(0, "mapreduce.job.reduces", "mapred.reduce.tasks")
}

func (s *Session) zone() *time.Location {
	zone, _ := loadZone(s.settings[syntax.ZoneSetting]) // Set has checked it
	return cmp.Or(zone, time.Local)
}

// loadZone reads a name such as Asia/Shanghai, or an offset such as GMT+8 or +08:00.
func loadZone(name string) (*time.Location, error) {
	if name == "" || strings.EqualFold(name, "LOCAL") {
		return time.Local, nil
	}
	zone := java.Zone(name)
	if zone == nil {
		return nil, fmt.Errorf("%q is not a time zone: write one such as Asia/Shanghai or GMT+08:00", name)
	}
	return zone, nil
}

func (s *Session) tableEnv() table.Env {
	return table.Env{Settings: s.settings, Zone: s.zone(), Patterns: s.Patterns, ReadFile: func(path string) ([]byte, error) {
		location, err := s.absolute(path, false)
		if err != nil {
			return nil, err
		}
		return s.warehouse.ReadFile(context.Background(), location)
	}}
}
