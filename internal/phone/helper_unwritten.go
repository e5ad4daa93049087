package phone

import (
	"context"
	"errors"
)

func startHelper(context.Context, runner, Info) (resident, error) {
	return nil, errors.New("this build has no helper")
}
