package phone

import (
	"context"
	"strconv"
	"strings"
)

// rotationLock is the user's choice of rotation, with auto-rotate off. As it
// exits, uiautomator replaces that with whichever way the screen is turned, so
// one dump of a game would leave the phone on its side for good.
type rotationLock struct {
	on       bool
	rotation int
}

// rotationLock is read once in a run, and each time outside one.
func (p *Phone) rotationLock(ctx context.Context) (rotationLock, error) {
	if p.dumper.lock != nil {
		return *p.dumper.lock, nil
	}
	out, err := p.query(ctx, together("settings get system accelerometer_rotation", "settings get system user_rotation"))
	if err != nil {
		return rotationLock{}, err
	}
	var lock rotationLock
	if values := strings.Fields(string(out.Stdout)); len(values) == 3 { // with the divider
		lock = rotationLock{on: values[0] == "0", rotation: number(values[2])} // "null" is upright
	}
	if p.release != nil {
		p.dumper.lock = &lock
	}
	return lock, nil
}

func (p *Phone) restoreRotation(ctx context.Context, lock rotationLock) error {
	if !lock.on {
		return nil
	}
	_, err := p.query(ctx, "settings put system user_rotation "+strconv.Itoa(lock.rotation))
	return err
}
