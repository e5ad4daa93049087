package provider

import (
	"context"
	"errors"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/ollama/ollama/api"
	"github.com/ollama/ollama/types/model"

	"github.com/tapir/tapir/internal/dialect"
	"github.com/tapir/tapir/internal/problem"
	"github.com/tapir/tapir/models"
)

// Recommended is the Ollama tag to suggest to someone who has none. It can see,
// was trained on phone screens, and doesn't spend its output on thinking.
const Recommended = "qwen3-vl:8b-instruct"

// pickPatience is short because every run that names no model pays it when
// something else holds Ollama's port.
const pickPatience = 2 * time.Second

// Pick returns the most suitable model of an Ollama on this machine, if one is
// running and has any. It never picks a cloud model.
func Pick(ctx context.Context) (models.Spec, bool) {
	spec := models.Spec{Provider: models.Ollama, Name: Recommended}
	server, err := locate(spec)
	if err != nil || !server.loopback() {
		return models.Spec{}, false
	}
	ctx, cancel := context.WithTimeout(ctx, pickPatience)
	defer cancel()
	client := newOllama(server, "").api
	list, err := client.List(ctx)
	if err != nil {
		return models.Spec{}, false
	}
	candidates := slices.DeleteFunc(list.Models, func(m api.ListModelResponse) bool {
		return cloudName(m.Name) || m.RemoteHost != "" || m.RemoteModel != "" ||
			billions(m) < 1 || dialect.ForModel(m.Name).Specialist // neither can plan
	})
	best := math.Inf(-1)
	for _, m := range candidates {
		info, err := client.Show(ctx, &api.ShowRequest{Model: m.Name})
		if err != nil || !chats(info) || info.RemoteHost != "" || info.RemoteModel != "" {
			continue
		}
		if score := merit(m, info.Capabilities); score > best {
			best, spec.Name = score, m.Name
		}
	}
	if math.IsInf(best, -1) {
		return models.Spec{}, false
	}
	return spec, true
}

// merit is highest near 12 billion parameters: fewer plan badly, and more make
// each step slow. One point is a factor of two in size.
func merit(m api.ListModelResponse, can []model.Capability) float64 {
	score := -math.Abs(math.Log2(billions(m) / 12))
	if slices.Contains(can, model.CapabilityVision) {
		score += 1.5
	}
	if slices.Contains(can, model.CapabilityThinking) {
		score -= 0.5
	}
	if strings.Contains(m.Name, "code") {
		score--
	}
	return score
}

// billions reads a size such as "8.2B" or "135M". An unknown one counts as small
// but usable.
func billions(m api.ListModelResponse) float64 {
	size := strings.ToUpper(m.Details.ParameterSize)
	n, err := strconv.ParseFloat(strings.NewReplacer("K", "e-6", "M", "e-3", "B", "", "T", "e3").Replace(size), 64)
	if err != nil {
		return 1
	}
	return n
}

// Progress is how far a pull has come.
type Progress struct {
	Status           string
	Completed, Total int64 // bytes, of the files announced so far
}

// Pull has Ollama download a model, and calls report as it goes.
func Pull(ctx context.Context, spec models.Spec, report func(Progress)) error {
	if spec.Provider != models.Ollama {
		return problem.New(problem.Usage, "only Ollama's models can be pulled")
	}
	server, err := locate(spec)
	if err != nil {
		return err
	}
	files := map[string]api.ProgressResponse{}
	var status string
	err = newOllama(server, spec.Name).api.Pull(ctx, &api.PullRequest{Model: spec.Name}, func(p api.ProgressResponse) error {
		files[p.Digest], status = p, p.Status
		progress := Progress{Status: status}
		for _, file := range files {
			progress.Completed += file.Completed
			progress.Total += file.Total
		}
		report(progress)
		return nil
	})
	if err == nil && status != "success" {
		err = errors.New("the download stopped half way")
	}
	if err == nil || ctx.Err() != nil {
		return ctx.Err()
	}
	return problem.New(problem.Model, "can't pull %q: %s", spec.Name, server.clean(err.Error())).
		Try("Check the tag at https://ollama.com/library, and the network. A second pull resumes the first.")
}
