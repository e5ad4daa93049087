package cli

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tapir/tapir/internal/problem"
	"github.com/tapir/tapir/internal/suite"
	"github.com/tapir/tapir/internal/text/textfile"
	"github.com/tapir/tapir/memory"
	"github.com/tapir/tapir/sop"
)

// sopFile is an SOP and where it was read.
type sopFile struct {
	path, text string
	sop.SOP
}

// readSOPs reads a file, or every .yaml and .yml file below a folder, in order of path.
func readSOPs(root string) (files []sopFile, err error) {
	paths, err := suite.Files(root)
	if err != nil {
		return nil, err
	}
	for _, path := range paths {
		text, err := textfile.Read(path)
		if err != nil {
			return nil, err
		}
		s, err := sop.Parse(path, []byte(text))
		if err != nil {
			return nil, err
		}
		files = append(files, sopFile{path, text, s})
	}
	return files, nil
}

// readDistinctSOPs reads them all before any is stored, so that a mistake in one stores none.
func readDistinctSOPs(roots []string) (all []sopFile, err error) {
	for _, root := range roots {
		files, err := readSOPs(root)
		if err != nil {
			return nil, err
		}
		for _, file := range files {
			if at := slices.IndexFunc(all, func(other sopFile) bool { return strings.EqualFold(other.Name, file.Name) }); at >= 0 {
				return nil, problem.New(problem.Usage, "%s and %s are both named %s", all[at].path, file.path, file.Name).Try("Give each its own name.")
			}
			all = append(all, file)
		}
	}
	return all, nil
}

func (a *app) writeSOPs(dir string, chosen []memory.Stored) error {
	type written struct {
		Name string `json:"name"`
		File string `json:"file"`
	}
	var list []written
	err := os.MkdirAll(dir, 0o700)
	for _, s := range chosen {
		path := filepath.Join(dir, s.SOP.Name+".yaml")
		if err == nil {
			err = os.WriteFile(path, s.YAML(), 0o600)
		}
		list = append(list, written{s.SOP.Name, path})
	}
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		return problem.New(problem.Usage, "can't write %s: %w", pathErr.Path, pathErr.Err).Try("Give --out a folder that you can write to.")
	}
	return printList(a, list, "NAME\tFILE", "There are no SOPs to write.", func(w written) []string { return []string{w.Name, w.File} })
}
