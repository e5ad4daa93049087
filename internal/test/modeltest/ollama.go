package modeltest

import (
	"cmp"
	"encoding/json"
	"net/http"
	"slices"
	"strings"

	"github.com/tapir/tapir/models"
)

const ollamaDefaultContext = 4096

type ollama struct{ *Server }

func (o ollama) read(body []byte, r *Request) *Reply {
	var chat struct {
		Model    string
		Messages []struct {
			Role, Content string
			Images        []string
		}
		Format                  json.RawMessage
		Stream, Truncate, Shift *bool
		Think                   any
		KeepAlive               any `json:"keep_alive"`
		Options                 struct {
			Context     int     `json:"num_ctx"`
			Predict     int     `json:"num_predict"`
			Penalty     float64 `json:"repeat_penalty"`
			Temperature float64
		}
	}
	if no := strictly(body, &chat); no != nil {
		return no
	}
	r.Provider, r.Model, r.Schema, r.MaxTokens = models.Ollama, chat.Model, chat.Format, chat.Options.Predict
	tag, ok := o.find(chat.Model)
	switch {
	case !ok:
		return refuse(http.StatusNotFound, "model '%s' not found", chat.Model)
	case chat.Think != nil && chat.Think != false && !slices.Contains(tag.Capabilities, "thinking"):
		return refuse(http.StatusBadRequest, "%q does not support thinking", chat.Model)
	}
	for _, m := range chat.Messages {
		r.say(m.Role, m.Content)
		for _, data := range m.Images {
			if !slices.Contains(tag.Capabilities, "vision") {
				return refuse(http.StatusInternalServerError, "this model is missing data required for image input")
			}
			if no := r.attach("", data); no != nil {
				return no
			}
		}
	}
	if in, _ := tokens(*r, Reply{}); in > cmp.Or(chat.Options.Context, ollamaDefaultContext) {
		if chat.Truncate != nil && !*chat.Truncate {
			return refuse(http.StatusBadRequest, "the input length exceeds the context length")
		}
		r.System = "" // Ollama silently drops the start
	}
	return nil
}

// answer streams unless told not to. A whole reply has the calls only of tools
// that the request offered, and none here offers any.
func (ollama) answer(r Request, reply Reply) []object {
	in, out := tokens(r, reply)
	message := object{"role": "assistant", "content": reply.Text, "thinking": reply.Thinking}
	last := object{
		"model": r.Model, "message": message, "done": true, "done_reason": either(reply.Cut, "length", "stop"),
		"prompt_eval_count": in, "eval_count": out,
	}
	if r.Body["stream"] == false {
		return []object{last}
	}
	if reply.ToolCall != "" {
		message["tool_calls"] = []object{{"function": object{"name": "mobile_use", "arguments": json.RawMessage(reply.ToolCall)}}}
	}
	last["message"] = object{"role": "assistant", "content": ""}
	return []object{{"model": r.Model, "message": message, "done": false}, last}
}

func (ollama) failure(message string) object { return object{"error": message} }

func (s *Server) find(name string) (Tag, bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, tag := range s.tags {
		if strings.TrimSuffix(tag.Name, ":latest") == strings.TrimSuffix(name, ":latest") {
			return tag, true
		}
	}
	return Tag{}, false
}

func (s *Server) list(w http.ResponseWriter, _ *http.Request) {
	s.mu.Lock()
	defer s.mu.Unlock()
	var list []object
	for _, tag := range s.tags {
		list = append(list, object{"name": tag.Name, "model": tag.Name, "remote_host": tag.RemoteHost, "details": object{"parameter_size": tag.Size}})
	}
	send(w, http.StatusOK, object{"models": list})
}

func named(h *http.Request) string {
	var body struct{ Model string }
	_ = json.NewDecoder(h.Body).Decode(&body) // no name finds no model
	return body.Model
}

func (s *Server) show(w http.ResponseWriter, h *http.Request) {
	name := named(h)
	tag, ok := s.find(name)
	if !ok {
		send(w, http.StatusNotFound, object{"error": "model '" + name + "' not found"})
		return
	}
	if len(tag.Capabilities) == 0 {
		tag.Capabilities = []string{"completion"}
	}
	send(w, http.StatusOK, object{
		"capabilities": tag.Capabilities, "remote_host": tag.RemoteHost, "details": object{"parameter_size": tag.Size},
		"thinking":   object{"values": tag.Thinking},
		"model_info": object{"general.architecture": "llama", "llama.context_length": cmp.Or(tag.Context, 32768)},
	})
}

// load takes only the completion with no prompt, which loads a model.
func (s *Server) load(w http.ResponseWriter, h *http.Request) {
	var body map[string]any
	if json.NewDecoder(h.Body).Decode(&body) != nil || body["prompt"] != "" {
		send(w, http.StatusBadRequest, object{"error": "only chats are scripted"})
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.loads = append(s.loads, body)
	send(w, http.StatusOK, object{"done": true, "done_reason": "load"})
}

// pull installs any model whose name doesn't begin with "no-such".
func (s *Server) pull(w http.ResponseWriter, h *http.Request) {
	name := named(h)
	begin := object{"status": "pulling manifest"}
	if strings.HasPrefix(name, "no-such") {
		send(w, http.StatusOK, begin, object{"error": "pull model manifest: file does not exist"})
		return
	}
	s.mu.Lock()
	s.tags = append(s.tags, Tag{Name: name})
	s.mu.Unlock()
	layer := func(digest string, completed, total int) object {
		return object{"status": "pulling " + digest, "digest": "sha256:" + digest, "completed": completed, "total": total}
	}
	send(w, http.StatusOK, begin, layer("aa", 0, 900), layer("aa", 450, 900), layer("aa", 900, 900), layer("bb", 100, 100), object{"status": "success"})
}
