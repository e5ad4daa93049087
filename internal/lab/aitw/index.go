package aitw

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"io/fs"
	"iter"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/tapir/tapir/internal/problem"
	"github.com/tapir/tapir/internal/text/spelling"
	"github.com/tapir/tapir/internal/text/textfile"
)

// Episode says where an episode's steps are.
type Episode struct {
	ID, Subset, Instruction string
	Path                    string // absolute
	Skip, Steps             int    // how many of the file's steps come before it, and how many it has
}

// Episodes reads through files, and the shards and episodes under folders, each once. An error ends the sequence.
func Episodes(ctx context.Context, paths ...string) iter.Seq2[Episode, error] {
	return func(yield func(Episode, error) bool) {
		data := regexp.MustCompile(`(?i)-\d+-of-\d+(\.gz)?$|\.tfrecords?(\.gz)?$|\.json$`)
		seen := map[string]bool{}
		for _, root := range paths {
			files, err := under(root, data)
			for i := 0; i < len(files) && err == nil; i++ {
				if path, _ := filepath.Abs(files[i]); !seen[path] {
					seen[path], err = true, index(ctx, path, yield)
				}
			}
			if err != nil {
				if !errors.Is(err, errEnough) {
					yield(Episode{}, err)
				}
				return
			}
		}
	}
}

var errEnough = errors.New("no more episodes are wanted")

// under leaves out JSON that has no image beside it, such as a file of splits.
func under(root string, data *regexp.Regexp) (files []string, err error) {
	if info, err := os.Stat(root); err != nil {
		return nil, problem.New(problem.Usage, "%w", err)
	} else if !info.IsDir() {
		return []string{root}, nil
	}
	pictured := map[string]bool{}
	err = fs.WalkDir(os.DirFS(root), ".", func(name string, entry fs.DirEntry, err error) error {
		switch path, ext := filepath.Join(root, name), strings.ToLower(filepath.Ext(name)); {
		case err != nil:
			return problem.New(problem.Usage, "%s: %w", root, err)
		case entry.IsDir() || strings.HasPrefix(entry.Name(), "."):
		case data.MatchString(path):
			files = append(files, path)
		case ext == ".png" || ext == ".jpg":
			pictured[filepath.Dir(path)] = true
		}
		return nil
	})
	return slices.DeleteFunc(files, func(f string) bool { return strings.EqualFold(filepath.Ext(f), ".json") && !pictured[filepath.Dir(f)] }), err
}

func index(ctx context.Context, path string, yield func(Episode, error) bool) error {
	f, err := Open(path)
	if err != nil {
		return err
	}
	defer f.Close()
	var e Episode
	for last := 0; ctx.Err() == nil; e.Steps++ {
		s, err := f.Next()
		ended := errors.Is(err, io.EOF)
		if err != nil && !ended {
			return err
		}
		if ended || s.Episode != e.ID || s.N < last {
			if e.Steps > 0 && !yield(e, nil) {
				return errEnough
			}
			e = Episode{ID: s.Episode, Subset: subset(path), Instruction: s.Instruction, Path: path, Skip: f.Count() - 1}
		}
		if last = s.N; ended {
			return nil
		}
	}
	return ctx.Err()
}

// subset goes by the name of the file, or else of the two folders above it.
func subset(path string) string {
	for range 3 {
		name := strings.ReplaceAll(strings.ToLower(filepath.Base(path)), "_", "")
		for _, subset := range []string{"general", "install", "google_apps", "single", "web_shopping"} {
			if strings.HasPrefix(name, strings.ReplaceAll(subset, "_", "")) {
				return subset
			}
		}
		path = filepath.Dir(path)
	}
	return "other"
}

// maxSplits is in bytes. The official file lists 700,000 episodes, and is too large for [textfile.Read].
const maxSplits = 256 << 20

// ReadSplit returns the episodes in one part, such as "test", of a file of splits.
func ReadSplit(path, part string) (map[string]bool, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, problem.New(problem.Usage, "%w", err)
	}
	defer file.Close()
	if info, err := file.Stat(); err == nil && info.Size() > maxSplits {
		return nil, problem.New(problem.Usage, "%s is larger than %d MB", path, maxSplits>>20).Try("Check that it is the file of splits.")
	}
	data, err := io.ReadAll(io.LimitReader(file, maxSplits))
	if err != nil {
		return nil, problem.New(problem.Usage, "%w", err)
	}
	var parts map[string][]id
	if err := json.Unmarshal(textfile.DecodeMark(data), &parts); err != nil {
		return nil, problem.New(problem.Usage, "%s is not a file of splits: %w", path, err).Try(`It should be like {"train": [ids], "test": [ids]}.`)
	}
	if parts[part] == nil {
		return nil, problem.New(problem.Usage, "%s has no part %q", path, part).Try("%s", spelling.Suggest(part, slices.Sorted(maps.Keys(parts))))
	}
	ids := map[string]bool{}
	for _, i := range parts[part] {
		ids[string(i)] = true
	}
	return ids, nil
}
