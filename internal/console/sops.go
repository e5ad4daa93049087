package console

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"strings"

	"github.com/tapir/tapir/internal/present"
	"github.com/tapir/tapir/internal/suite"
	"github.com/tapir/tapir/memory"
	"github.com/tapir/tapir/sop"
)

// procedure is one version of a stored SOP, with what an editor needs.
type procedure struct {
	present.SOP
	YAML  string   `json:"yaml"`
	Names []string `json:"names"` // of the parameters that a run needs
}

func procedureOf(s memory.Stored) procedure {
	return procedure{present.SOPOf(s), string(s.YAML()), append([]string{}, s.SOP.Names()...)}
}

func (c *Console) listSOPs(r *http.Request) (any, error) {
	stored, err := c.memory.SOPs(r.Context())
	return present.SOPs(stored), err
}

func (c *Console) getSOP(r *http.Request) (any, error) {
	stored, err := c.memory.SOP(r.Context(), r.PathValue("name"))
	var versions []procedure
	for _, s := range stored {
		versions = append(versions, procedureOf(s))
	}
	return versions, err
}

// edit is an SOP's file, and the version that it was edited from, if any.
type edit struct {
	YAML    string `json:"yaml"`
	Name    string `json:"name"`
	Version int    `json:"version"`
	Check   bool   `json:"check"` // refuse a new step that "tapir sop check" would remark on
}

func (e edit) fileName() string { return cmp.Or(e.Name, "new") + ".yaml" }

func (c *Console) saveSOP(r *http.Request) (any, error) {
	e, err := decode[edit](r)
	if err != nil {
		return nil, err
	}
	parsed, err := sop.Parse(e.fileName(), []byte(e.YAML))
	if err != nil {
		return nil, refusal{http.StatusBadRequest, err}
	}
	old, err := c.editedFrom(r.Context(), e, parsed.Name)
	if err == nil && e.Check {
		err = c.checkEdit(r.Context(), e, parsed, old)
	}
	if err != nil {
		return nil, err
	}
	edited := memory.Stored{SOP: parsed, File: e.YAML, Origin: memory.Written, Note: "edited in the console"}
	saved, err := c.memory.SaveSOP(r.Context(), edited, memory.SaveOptions{Replace: true, Renames: old.Name})
	return procedureOf(saved), err
}

// editedFrom returns the SOP that an edit changes, if any. It refuses one that would overwrite what the user hasn't seen.
func (c *Console) editedFrom(ctx context.Context, e edit, newName string) (sop.SOP, error) {
	if _, err := c.memory.SOP(ctx, newName); err == nil && !strings.EqualFold(e.Name, newName) {
		return sop.SOP{}, refuse(http.StatusConflict, "there is already an SOP named %s\n  Give this one another name.", newName)
	}
	switch stored, err := c.memory.SOP(ctx, e.Name); {
	case errors.Is(err, memory.ErrNotFound):
		return sop.SOP{}, nil
	case err != nil:
		return sop.SOP{}, err
	case e.Version != stored[0].Version:
		return sop.SOP{}, refuse(http.StatusConflict, "%s has become version %d since you opened it\n  Copy your changes, and revert to see the new version.", e.Name, stored[0].Version)
	default:
		return stored[0].SOP, nil
	}
}

// checkEdit also refuses a new step in free wording. It may be meant for a model, but a typo looks the same.
func (c *Console) checkEdit(ctx context.Context, e edit, edited, old sop.SOP) error {
	stored, err := c.memory.SOPs(ctx)
	if err != nil {
		return err
	}
	others := make([]sop.SOP, len(stored))
	for i, s := range stored {
		others[i] = s.SOP
	}
	if findings := suite.CheckEdit(e.fileName(), e.YAML, edited, old, others); len(findings) > 0 {
		return refuse(http.StatusUnprocessableEntity, "%s", findings[0])
	}
	return nil
}

func (c *Console) removeSOP(r *http.Request) (any, error) {
	return map[string]int{"erased": 1}, c.memory.RemoveSOPs(r.Context(), r.PathValue("name"))
}
