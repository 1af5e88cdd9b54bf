package table

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path"
	"strings"

	"hiveport/internal/fault"
	"hiveport/internal/storage"
)

// filesToLoad finds what the path of LOAD DATA stands for: a file, the files of a folder, or those that match a pattern.
func filesToLoad(ctx context.Context, pattern place) ([]dataFile, error) {
	found, err := glob(ctx, pattern, false)
	if err != nil {
		return nil, err
	}
	if len(found) == 1 && found[0].listed.IsFolder {
		if found, err = matching(ctx, found[0].place, "*", false); err != nil {
			return nil, err
		}
	}
	var files []dataFile
	for _, file := range found {
		if storage.IsHidden(file.Name()) {
			continue
		}
		if file.listed.IsFolder || !file.listed.Mode.IsRegular() {
			return nil, fault.Query.Errorf("%s is not a plain file: name the files to load, as in %s",
				file.shown(), file.join("..", "*.txt").shown())
		}
		files = append(files, file)
	}
	if len(files) == 0 {
		return nil, fault.Query.Errorf(`no file matches %s (names that start with "." or "_" do not count)`, pattern.shown())
	}
	return files, nil
}

// shown spells a place as users write it.
func (p place) shown() string {
	if p.IsLocal() {
		return p.Path
	}
	return p.String()
}

// glob returns the file or folder of that very name, or else those that match it as a pattern.
func glob(ctx context.Context, pattern place, withHidden bool) ([]dataFile, error) {
	if entry, err := pattern.fs.Stat(ctx, pattern.Path); err == nil {
		return []dataFile{{pattern, entry.Size, entry}}, nil
	} else if !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	if !strings.ContainsAny(pattern.Path, "*?[") {
		return nil, nil
	}
	folders, err := glob(ctx, pattern.join(".."), withHidden)
	var found []dataFile
	for i := 0; i < len(folders) && err == nil; i++ {
		if folders[i].listed.IsFolder {
			var files []dataFile
			files, err = matching(ctx, folders[i].place, pattern.Name(), withHidden)
			found = append(found, files...)
		}
	}
	return found, err
}

func matching(ctx context.Context, folder place, pattern string, withHidden bool) (found []dataFile, err error) {
	entries, err := folder.fs.List(ctx, folder.Path)
	for _, entry := range entries {
		if matches, _ := path.Match(pattern, entry.Name); matches && (withHidden || !storage.IsHidden(entry.Name)) { // a malformed pattern matches nothing
			found = append(found, dataFile{folder.join(entry.Name), entry.Size, entry})
		}
	}
	return found, err
}

// download copies a remote file into a local folder, and returns the copy's path.
func (f dataFile) download(ctx context.Context, folder string) (string, error) {
	out, err := os.OpenFile(path.Join(folder, newID()), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return "", err
	}
	return out.Name(), errors.Join(f.copyTo(ctx, out), out.Close())
}

func (f dataFile) copyTo(ctx context.Context, out io.Writer) error {
	in, err := f.open(ctx)
	if err != nil {
		return err
	}
	storage.WillRead(in.File, 0, f.size)
	const step = 4 << 20 // between looks at ctx
	for at := int64(0); at < f.size && err == nil; at += step {
		if err = context.Cause(ctx); err == nil {
			_, err = io.CopyN(out, io.NewSectionReader(in, at, step), min(step, f.size-at))
		}
	}
	return errors.Join(f.explain(err), in.Close())
}

// Fetch copies a file, or a folder with all that is in it, to a local path. The copies are executable.
func (w *Warehouse) Fetch(ctx context.Context, from storage.Location, to string) error {
	source, err := w.place(from.String())
	if err != nil {
		return err
	}
	entry, err := source.fs.Stat(ctx, source.Path)
	if err != nil {
		return err
	}
	if !entry.IsFolder {
		copied, err := dataFile{source, entry.Size, entry}.download(ctx, path.Dir(to))
		return errors.Join(err, os.Chmod(copied, 0o700), os.Rename(copied, to))
	}
	entries, err := source.fs.List(ctx, source.Path)
	err = errors.Join(err, os.Mkdir(to, 0o700))
	for i := 0; i < len(entries) && err == nil; i++ {
		err = w.Fetch(ctx, from.Join(entries[i].Name), path.Join(to, entries[i].Name))
	}
	return err
}
