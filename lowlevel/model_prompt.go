package lowlevel

import (
	"encoding/json"
	"fmt"
	"image"
	"strconv"
	"strings"

	"github.com/tapir/tapir/internal/dialect"
	"github.com/tapir/tapir/internal/problem"
	"github.com/tapir/tapir/internal/step"
	"github.com/tapir/tapir/internal/text/fold"
	"github.com/tapir/tapir/models"
	"github.com/tapir/tapir/perception"
)

const (
	// modelHistory is how many of the latest actions a model is reminded of.
	modelHistory = 12
	// modelBytesPerToken is low, because numbered lists and Chinese are dense.
	modelBytesPerToken = 2
	// modelReplyTokens is kept free for the reply, and for a refusal's reason.
	modelReplyTokens = 512
	// modelLeastList is the fewest bytes in which a list of elements is any use.
	modelLeastList = 400
	// modelTwins and modelAim bound what a model is told of a choice, in elements and characters.
	modelTwins, modelAim = 20, 600
)

// modelQuestion is a request, and what is needed to read its reply.
type modelQuestion struct {
	request models.Request
	profile dialect.Profile
	view    dialect.View
	listed  bool // the model was given the elements' numbers
}

func (m *ModelActor) question(a Attempt) (modelQuestion, error) {
	q, err := m.look(a.Screen, a.Subgoal.Step().Verb == step.Read)
	if err != nil {
		return q, err
	}
	if m.chooses(q, a) {
		return q.narrowed(a), nil
	}
	if q.profile.Name == dialect.Standard {
		q.request.Schema = json.RawMessage(dialect.Schema)
	}
	goal := a.Subgoal.String()
	system := q.profile.Prompt()
	if m.options.Prompt != "" && q.profile.Name == m.profile.Name {
		system = m.options.Prompt
	}
	fill := strings.NewReplacer("{instruction}", goal, "{points}", q.profile.Space.Describe(q.view),
		"{width}", strconv.Itoa(q.view.Sent.X), "{height}", strconv.Itoa(q.view.Sent.Y))
	if strings.Contains(system, "{instruction}") { // then it is the user's turn, as in training
		q.request.Prompt = fill.Replace(system)
	} else {
		q.request.System, q.request.Prompt = fill.Replace(system), "Goal: "+goal
	}
	q.request.Prompt += q.choice(a) + q.history(a.Tried)
	if q.listed {
		list, err := m.list(q, a.Screen)
		q.request.Prompt += "\n\nScreen:\n" + list
		return q, err
	}
	return q, nil
}

// look decides what the model is shown of a screen, and so which profile serves.
// An image that is to be read has no marks, which would cover its text.
func (m *ModelActor) look(screen perception.Screen, toRead bool) (modelQuestion, error) {
	size := image.Pt(screen.Width, screen.Height)
	q := modelQuestion{profile: m.profile, view: dialect.View{Screen: size, Sent: size}, listed: screen.Readable()}
	sees := (m.options.Traits.Vision || m.profile.Name != dialect.Standard) && !m.refusedImage.Load()
	switch {
	case sees && screen.Image != nil:
		// A model that is scored as it is, or was trained on plain screenshots, gets no marks.
		asTrained := m.profile.Specialist || m.profile.Name != dialect.Standard && (m.options.Whole || m.options.Prompt != "")
		q.listed = q.listed && !asTrained
		q.view.Sent = m.profile.ImageSize(screen.Image.Bounds().Size())
		q.request.Image = screen.Picture(perception.PictureOptions{Size: q.view.Sent, Marked: q.listed && !toRead})
	case sees && len(screen.Notes) == 0:
		return q, ErrNeedsImage
	case !q.listed && !sees:
		return q, Failure("this screen has no elements, and the action model can't see")
	case !q.listed || m.profile.Specialist:
		return q, Failure("the action model needs the screen's image: " + strings.Join(screen.Notes, "; "))
	case m.profile.Name != dialect.Standard:
		q.profile = dialect.ForModel("")
	}
	return q, nil
}

// list renders the elements in the room that the rest of the request leaves.
func (m *ModelActor) list(q modelQuestion, screen perception.Screen) (string, error) {
	list, tokens := screen.Render(0), m.options.Traits.Context
	if tokens == 0 {
		return list, nil
	}
	if q.request.Image != nil {
		tokens -= q.profile.ImageTokens(q.view.Sent)
	}
	room := (tokens-modelReplyTokens)*modelBytesPerToken - len(q.request.System) - len(q.request.Prompt)
	if len(list) <= room {
		return list, nil
	}
	if room < modelLeastList {
		return "", problem.New(problem.Model, "the subgoal and the screen don't fit in the %d tokens of %s", m.options.Traits.Context, m.options.Traits.Name).
			Try("Raise context for this model in config.yaml, or lower its max_pixels.")
	}
	return screen.Render(room), nil
}

// choice tells a model that is to choose among twins what they are for, and where each one is.
func (q modelQuestion) choice(a Attempt) string {
	if len(a.Twins) == 0 {
		return ""
	}
	var b strings.Builder
	fmt.Fprintf(&b, "\n\nThe goal is a step of this task: %s\nThese fit it equally. If the task doesn't tell which is meant, do nothing, and say so.", fold.Quote(a.Aim, modelAim))
	for _, n := range a.Twins[:min(len(a.Twins), modelTwins)] {
		twin, name := numberedElement(a.Screen, n), "the one"
		if q.listed {
			name = fmt.Sprint("element ", n)
		}
		fmt.Fprintf(&b, "\n- %s at %v", name, q.profile.Space.Express(twin.Point, q.view))
		if near := a.Screen.Select(twin).Near; len(near) > 0 {
			b.WriteString(", near " + fold.Quote(near[0], 60))
		}
	}
	return b.String()
}

// history words the latest actions, with points in the model's own space.
func (q modelQuestion) history(tried []Try) string {
	if len(tried) == 0 {
		return ""
	}
	var b strings.Builder
	b.WriteString("\n\nActions so far:")
	for i := max(0, len(tried)-modelHistory); i < len(tried); i++ {
		action, on := tried[i].Action, tried[i].Screen
		view := q.view
		if (on.Width > on.Height) != (view.Screen.X > view.Screen.Y) { // it has turned since
			view = dialect.View{Screen: image.Pt(view.Screen.Y, view.Screen.X), Sent: image.Pt(view.Sent.Y, view.Sent.X)}
		}
		fmt.Fprintf(&b, "\n%d. %s", i+1, action.Verb)
		if action.Text != "" {
			fmt.Fprintf(&b, " %.80q", action.Text)
		}
		if action.At != (image.Point{}) {
			fmt.Fprintf(&b, " at %v", q.profile.Space.Express(action.At, view))
		}
		if action.To != (image.Point{}) {
			fmt.Fprintf(&b, " to %v", q.profile.Space.Express(action.To, view))
		} else if label := touchedElement(on, action.At).Label; label != "" && q.listed {
			b.WriteString(" on " + fold.Quote(label, 40))
		}
	}
	return b.String()
}
