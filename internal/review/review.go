// Package review is the reviewer's questions: what would each control of a
// screen do, and was an instruction met? The reviewer is a model that is asked
// apart from the planner. Its answer can add a hold or a doubt, and never lift one.
package review

import (
	"errors"

	"github.com/tapir/tapir/internal/reply"
	"github.com/tapir/tapir/models"
)

const (
	mostBytes     = 20_000 // of a prompt
	replyTokens   = 1024
	imageTokens   = 1100
	imageSide     = 1092
	bytesPerToken = 2.5 // low, since screens are full of digits, ids and other scripts
)

// room is how many bytes of prompt fit beside the rest of a request.
func room(model models.Traits, request models.Request) int {
	if model.Context == 0 {
		return mostBytes
	}
	spare := model.Context - min(replyTokens, model.Context/4)
	if request.Image != nil {
		spare -= imageTokens
	}
	const least = 800
	return min(mostBytes, max(least, int(float64(spare)*bytesPerToken)-len(request.System)))
}

// decode reads the object that has a key. A reply that was cut off may hold
// only a draft of it.
func decode(answer models.Reply, key string, into any) error {
	if answer.Cut {
		return errors.New("it was cut off at the cap on output")
	}
	return reply.Object(answer.Text, key, into)
}
