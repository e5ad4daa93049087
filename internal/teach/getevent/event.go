package getevent

import (
	"strconv"
	"strings"
	"time"
)

// The kernel's numbers, from linux/input-event-codes.h.
const (
	evSyn, evKey, evAbs                = 0, 1, 3
	synReport, synMTReport, synDropped = 0, 2, 3
	absX, absY                         = 0, 1
	mtSlot, mtX, mtY, mtTrackingID     = 0x2f, 0x35, 0x36, 0x39
	btnTouch                           = 0x14a
)

var labels = map[string]int{
	"EV_SYN": evSyn, "EV_KEY": evKey, "EV_ABS": evAbs,
	"SYN_REPORT": synReport, "SYN_MT_REPORT": synMTReport, "SYN_DROPPED": synDropped,
	"ABS_X": absX, "ABS_Y": absY, "ABS_MT_SLOT": mtSlot, "ABS_MT_TRACKING_ID": mtTrackingID,
	"ABS_MT_POSITION_X": mtX, "ABS_MT_POSITION_Y": mtY, "BTN_TOUCH": btnTouch,
	"KEY_BACK": 158, "KEY_HOME": 102, "KEY_HOMEPAGE": 172, "KEY_ENTER": 28, "KEY_APPSELECT": 580,
	"KEY_VOLUMEDOWN": 114, "KEY_VOLUMEUP": 115, "KEY_POWER": 116,
	"UP": 0, "DOWN": 1, "REPEAT": 2,
}

// keys are a phone's buttons. A keyboard's letters are not read, so that they are never held.
var keys = map[int]string{
	158: "back", 102: "home", 172: "home", 28: "enter", 580: "recents", 114: "volume down", 115: "volume up", 116: "power",
}

type event struct {
	at                time.Duration // 0 without -t
	device            string        // empty if getevent was given one
	kind, code, value int
}

// parseEvent reads [TIME] DEVICE: TYPE CODE VALUE, labelled or in hexadecimal.
func parseEvent(line string) (e event, ok bool) {
	if stamp, rest, found := strings.Cut(line, "]"); found {
		e.at, _ = time.ParseDuration(strings.Trim(stamp, "[ ") + "s")
		line = rest
	}
	fields := strings.Fields(line)
	if len(fields) > 0 && strings.HasSuffix(fields[0], ":") {
		e.device, fields = strings.TrimSuffix(fields[0], ":"), fields[1:]
	}
	if len(fields) < 3 {
		return e, false
	}
	for i, into := range []*int{&e.kind, &e.code, &e.value} {
		if *into, ok = number(fields[i]); !ok {
			return e, false
		}
	}
	return e, true
}

// number reads a label or a hexadecimal int32. Anything else is -1 and false.
func number(field string) (int, bool) {
	if n, ok := labels[field]; ok {
		return n, true
	}
	n, err := strconv.ParseUint(field, 16, 32)
	if err != nil {
		return -1, false
	}
	return int(int32(n)), true
}
