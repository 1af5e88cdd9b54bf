package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"github.com/spf13/pflag"
)

const configName = "hiveport.toml"

// configurable are the flags that a variable, such as HIVEPORT_MEMORY_LIMIT, or the configuration file can give too.
var configurable = []string{"home", "warehouse", "memory-limit", "threads", "json", "output-format", "quiet",
	"metastore", "hdfs-via", "keytab", "principal", "hadoop-retries", "engine", "scratch"}

// secrets come only from a variable or the configuration file: as flags they would show in the list of processes.
var secrets = []string{"redis-password", "sentinel-password", "memcache-password", "engine-password", "token"}

func variableFor(name string) string {
	return "HIVEPORT_" + strings.ToUpper(strings.ReplaceAll(name, "-", "_"))
}

// applyDefaults fills the flags that were not given: from the environment, then from hiveport.toml in the
// current folder, then from the one in the home folder.
func (a *app) applyDefaults(flags *pflag.FlagSet) error {
	a.options.Secrets = map[string]string{}
	for _, name := range secrets {
		a.options.Secrets[name] = os.Getenv(variableFor(name))
	}
	for _, name := range configurable {
		variable := variableFor(name)
		if err := setDefault(flags, name, os.Getenv(variable)); err != nil {
			return fmt.Errorf("%s: %w", variable, err)
		}
	}
	a.options.Patterns = map[string]string{}
	if err := a.applyAuxPaths(); err != nil {
		return err
	}
	if err := a.applyConfig(flags, configName); err != nil {
		return err
	}
	userHome, err := os.UserHomeDir()
	if err != nil && a.options.Home == "" {
		return fmt.Errorf("%w: give --home", err)
	}
	home, err := filepath.Abs(cmp.Or(a.options.Home, filepath.Join(userHome, ".hiveport")))
	if err != nil {
		return err
	}
	if err := a.applyConfig(flags, filepath.Join(home, configName)); err != nil {
		return err
	}
	a.options.Home = home
	return a.checkLimits()
}

// smallestMemoryLimit is about what the engine needs for any query at all.
const smallestMemoryLimit = 16 << 20

func (a *app) checkLimits() error {
	if limit := a.options.MemoryLimit; limit != 0 && limit < smallestMemoryLimit {
		return fmt.Errorf("a memory limit of %d bytes is too small: write one such as 512MB", limit)
	}
	if a.options.Cluster.Retries < 0 {
		return errors.New("the number of retries cannot be negative")
	}
	if most := 64 * runtime.NumCPU(); a.options.Threads < 0 || a.options.Threads > most {
		return fmt.Errorf("the number of threads must be 1 to %d", most)
	}
	return nil
}

func setDefault(flags *pflag.FlagSet, name, value string) error {
	if value == "" || flags.Changed(name) || name == "quiet" && flags.Changed("silent") {
		return nil
	}
	return flags.Set(name, value)
}

func readConfig(file string) (config map[string]any, err error) {
	text, err := os.ReadFile(file)
	if err != nil {
		return nil, err
	}
	if err := toml.Unmarshal(text, &config); err != nil {
		if mistake, ok := errors.AsType[*toml.DecodeError](err); ok {
			line, column := mistake.Position()
			file = fmt.Sprintf("%s:%d:%d", file, line, column)
		}
		return nil, fmt.Errorf("%s: %w", file, err)
	}
	return config, nil
}

// applyConfig reads a configuration file, if there is one.
func (a *app) applyConfig(flags *pflag.FlagSet, file string) error {
	config, err := readConfig(file)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	for key, value := range config {
		if key == serdeKey {
			if err := a.addPatterns(file, value); err != nil {
				return err
			}
			continue
		}
		name := strings.ReplaceAll(key, "_", "-")
		if slices.Contains(secrets, name) {
			a.options.Secrets[name] = cmp.Or(a.options.Secrets[name], fmt.Sprint(value))
			continue
		}
		if !slices.Contains(configurable, name) {
			return fmt.Errorf("%s: unknown key %q; the keys are %s", file, key, strings.Join(slices.Concat(configurable, secrets), ", "))
		}
		if err := setDefault(flags, name, fmt.Sprint(value)); err != nil {
			return fmt.Errorf("%s: %w", file, err)
		}
	}
	return nil
}
