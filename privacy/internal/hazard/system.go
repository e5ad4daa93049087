package hazard

import "github.com/tapir/tapir/lowlevel"

// systemVerbs has every verb that touches nothing on the screen, the harmless ones
// too. One that is missing is held as blind, so that a new verb can't pass unjudged.
var systemVerbs = map[lowlevel.Verb]struct {
	acts     effect
	namesApp bool
}{
	lowlevel.Open:              {}, // judged by its link or intent
	lowlevel.Wait:              {},
	lowlevel.Copy:              {},
	lowlevel.OpenNotifications: {},
	lowlevel.ReadNotifications: {},
	lowlevel.Push:              {},
	lowlevel.Pull:              {},
	lowlevel.Screenshot:        {},
	lowlevel.InstallApp:        {acts: grant},
	lowlevel.StopApp:           {namesApp: true},
	lowlevel.ClearApp:          {acts: destroy, namesApp: true},
	lowlevel.GrantPermission:   {acts: grant, namesApp: true},
	lowlevel.RevokePermission:  {acts: grant, namesApp: true},
}

// NamesApp reports whether an action's Text is the app that it changes. The policy for
// that app then applies, and not that for the app in front.
func NamesApp(a lowlevel.Action) bool { return systemVerbs[a.Verb].namesApp }
