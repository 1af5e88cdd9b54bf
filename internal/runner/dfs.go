package runner

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"

	"hiveport/internal/hql/syntax"
	"hiveport/internal/storage"
	"hiveport/internal/table"
)

// dfsCommand is a command of Hadoop's file system shell.
type dfsCommand struct {
	options string // those that it takes, separated by blanks
	paths   int    // how many it needs at least
	run     func(*dfsCall, context.Context) error
}

func dfsCommands() map[string]dfsCommand {
	return map[string]dfsCommand{
		"-ls":       {"-R -d -h -C", 0, (*dfsCall).list},
		"-du":       {"-s -h", 0, (*dfsCall).usage},
		"-count":    {"", 1, (*dfsCall).count},
		"-cat":      {"", 1, (*dfsCall).cat},
		"-test":     {"-e -d -f -s -z", 1, (*dfsCall).test},
		"-mkdir":    {"-p", 1, (*dfsCall).makeFolders},
		"-touchz":   {"", 1, (*dfsCall).touch},
		"-rm":       {"-r -R -f -skipTrash", 1, (*dfsCall).remove},
		"-rmdir":    {"", 1, (*dfsCall).removeEmpty},
		"-mv":       {"", 2, (*dfsCall).move},
		"-cp":       {"-f", 2, (*dfsCall).copy},
		"-put":      {"-f", 2, (*dfsCall).copy},
		"-get":      {"-f", 2, (*dfsCall).copy},
		"-getmerge": {"", 2, (*dfsCall).merge},
	}
}

var dfsSynonyms = map[string]string{"-lsr": "-ls -R", "-dus": "-du -s", "-rmr": "-rm -r", "-copyFromLocal": "-put", "-copyToLocal": "-get"}

// dfsCall is one use of a dfsCommand.
type dfsCall struct {
	*Session
	options []string
	written []string           // the paths as the user wrote them
	paths   []storage.Location // and in full
}

func (s *Session) dfs(ctx context.Context, st *syntax.DFS) error {
	words := st.Words
	if meant, found := dfsSynonyms[words[0]]; found {
		words = append(strings.Fields(meant), words[1:]...)
	}
	name, c := words[0], &dfsCall{Session: s, written: words[1:]}
	command, known := dfsCommands()[name]
	if !known {
		return st.Unsupported("dfs "+name).Hintf("the commands are %s", strings.Join(slices.Sorted(maps.Keys(dfsCommands())), " "))
	}
	for ; len(c.written) > 0 && strings.HasPrefix(c.written[0], "-"); c.written = c.written[1:] {
		if c.options = append(c.options, c.written[0]); !slices.Contains(strings.Fields(command.options), c.written[0]) {
			return st.Unsupported("dfs " + name + " " + c.written[0])
		}
	}
	if len(c.written) < command.paths {
		return st.Errorf("dfs %s needs %s", name, english.Plural(command.paths, "path", ""))
	} else if len(c.written) == 0 {
		c.written = []string{"."}
	}
	for i, text := range c.written {
		isLast := i == len(c.written)-1
		location, err := s.absolute(text, name == "-put" && !isLast || strings.HasPrefix(name, "-get") && isLast)
		if err != nil {
			return st.Errorf("%v", err)
		} else if strings.Contains(text, "{") { // also a variable that has no value
			return st.Unsupported("a pattern with braces")
		}
		c.paths = append(c.paths, location)
	}
	if err := command.run(c, ctx); err != nil {
		return fmt.Errorf("dfs %s: %w", name, err)
	}
	return nil
}

func (c *dfsCall) has(options ...string) bool {
	return slices.ContainsFunc(options, func(option string) bool { return slices.Contains(c.options, option) })
}

// matches returns the files that the nth path stands for. Finding none is an error.
func (c *dfsCall) matches(ctx context.Context, n int) ([]table.File, error) {
	files, err := c.warehouse.Glob(ctx, c.paths[n])
	if err == nil && len(files) == 0 {
		err = fmt.Errorf("%s: %w", c.written[n], fs.ErrNotExist)
	}
	return files, err
}

// each visits the files that the first count paths stand for.
func (c *dfsCall) each(ctx context.Context, count int, visit func(n int, file table.File) error) error {
	for n := range count {
		files, err := c.matches(ctx, n)
		if errors.Is(err, fs.ErrNotExist) && c.has("-f") && count == len(c.paths) { // -rm -f
			continue
		}
		for i := 0; i < len(files) && err == nil; i++ {
			if err = context.Cause(ctx); err == nil {
				err = visit(n, files[i])
			}
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// maxWalkDepth ends the descent into a folder that links back to itself.
const maxWalkDepth = 100

// walk visits a file or folder, and then all below it.
func (c *dfsCall) walk(ctx context.Context, file table.File, depth int, visit func(table.File) error) error {
	if depth > maxWalkDepth {
		return fmt.Errorf("%s: folders nest more than %d deep", file.Location, maxWalkDepth)
	}
	if err := errors.Join(context.Cause(ctx), visit(file)); err != nil || !file.IsFolder {
		return err
	}
	inside, err := c.warehouse.Inside(ctx, file)
	for i := 0; i < len(inside) && err == nil; i++ {
		err = c.walk(ctx, inside[i], depth+1, visit)
	}
	return err
}

// stat returns nil if there is no such file or folder.
func (s *Session) stat(ctx context.Context, location storage.Location) (*storage.Entry, error) {
	system, err := s.warehouse.Mount(location)
	if err != nil {
		return nil, err
	}
	entry, err := system.Stat(ctx, location.Path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return &entry, err
}

// opened returns what a folder holds, or a file itself.
func (c *dfsCall) opened(ctx context.Context, file table.File) ([]table.File, error) {
	if !file.IsFolder {
		return []table.File{file}, nil
	}
	return c.warehouse.Inside(ctx, file)
}
