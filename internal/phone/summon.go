package phone

import (
	"context"
	"regexp"
	"slices"
	"strings"

	"github.com/rs/zerolog"

	"github.com/tapir/tapir/adb"
	"github.com/tapir/tapir/internal/phone/handset"
)

const (
	noticeTag = "tapir"
	// The shell can't cancel a notification, only snooze it. A restart forgets it.
	tenYears = "315360000000"
)

var noticeKey = regexp.MustCompile(`\d+\|[\w.]+\|\d+\|` + noticeTag + `\|\d+`)

// Summon tells the user of a question, if this process runs on the phone, where
// the app in front hides its terminal. Once it is answered, dismiss takes the
// notification away and, with resume, brings that app back.
//
// The notification can't answer: any app that may read notifications may also
// press their buttons.
func (p *Phone) Summon(ctx context.Context, question string) (dismiss func(resume bool)) {
	if p.host == nil || p.take(ctx) != nil {
		return func(bool) {}
	}
	defer p.give()
	before, err := p.survey(ctx)
	if err == nil {
		err = p.call(ctx, question)
	}
	// The question is put in any case, and the gate looks again after it.
	zerolog.Ctx(ctx).Debug().Err(err).Msg("called the user")
	return func(resume bool) {
		p.turn <- struct{}{}
		defer p.give()
		bound := p.limits.command
		if ctx.Err() != nil {
			bound, resume = p.limits.cleanUp, false
		}
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), bound)
		defer cancel()
		err := p.withdraw(ctx)
		if err == nil && resume {
			err = p.resume(ctx, before.focus)
		}
		zerolog.Ctx(ctx).Debug().Err(err).Msg("took the question away")
	}
}

// call posts a notification that leads to the terminal. Where Android denies the
// shell such a one, the terminal comes forward by itself.
func (p *Phone) call(ctx context.Context, question string) error {
	if _, err := p.toNotices(ctx, "snoozed", "unsnooze"); err != nil {
		return err
	}
	var terminal []string
	if i := slices.IndexFunc(p.installed, func(app launchable) bool { return app.pkg == handset.Terminal() }); i >= 0 {
		terminal = launchArguments(p.installed[i])
	}
	text := question + "\nAnswer in the terminal or console where you started Tapir."
	if terminal != nil {
		// An intent takes the argument after its options too. Given its component there, it leaves the tag alone.
		if posted, err := p.post(ctx, text, slices.Concat([]string{"-c", "activity"}, terminal, terminal[len(terminal)-1:])...); posted || err != nil {
			return err
		}
	}
	if _, err := p.post(ctx, text); terminal == nil || err != nil {
		return err
	}
	return p.startActivity(ctx, terminal)
}

// post reports whether Android took the notification. It exits 0 either way.
func (p *Phone) post(ctx context.Context, text string, options ...string) (bool, error) {
	args := slices.Concat([]string{"-S", "bigtext", "-t", handset.NoticeTitle}, options, []string{noticeTag, text})
	out, err := p.query(ctx, "cmd notification post "+adb.Quote(args...))
	return strings.HasPrefix(out.text(), "posting") && !strings.Contains(out.text(), "Error occurred"), err
}

func (p *Phone) withdraw(ctx context.Context) error {
	found, err := p.toNotices(ctx, "list", "snooze --for "+tenYears)
	if err == nil && !found && p.info.API < 30 { // which can't list or snooze
		_, err = p.post(ctx, "This question is over.")
	}
	return err
}

// toNotices applies a verb to our notification, if it is in a list.
func (p *Phone) toNotices(ctx context.Context, list, verb string) (found bool, err error) {
	out, err := p.query(ctx, grep("cmd notification "+list, `[|]`+noticeTag+`[|]`))
	for _, key := range noticeKey.FindAllString(string(out.Stdout), -1) {
		if found = true; err == nil {
			_, err = p.query(ctx, "cmd notification "+verb+" "+adb.Quote(key))
		}
	}
	return found, err
}

// resume brings a task back as it was left. The launcher's intent is second
// best: it may put the app's first page over one that a link opened.
func (p *Phone) resume(ctx context.Context, to pane) error {
	p.last = nil
	if to.task == "" || len(handset.Terminals([]string{to.app})) > 0 {
		return nil
	}
	if _, err := p.send(ctx, "cmd statusbar collapse; am task focus "+to.task, plainly); err != nil {
		return err
	}
	back, err := until(ctx, p.limits.leaving, p.limits.poll, func() (bool, error) {
		now, err := p.survey(ctx)
		return now.focus.task == to.task && !now.terminalShows(), err
	})
	if found := p.appsWhere(func(pkg string) bool { return pkg == to.app }); !back && err == nil && len(found) > 0 {
		return p.launch(ctx, found[0])
	}
	return err
}
