package phone

import (
	"context"
	"time"
)

// startLook leaves any fault for the first look to meet.
func (p *Phone) startLook(ctx context.Context) {
	switch {
	case p.mayStartHelper():
		p.helper.listsFlags = true
		p.launchHelper(ctx)
	case !p.options.NoDump:
		p.startDump(ctx)
	}
}

func (p *Phone) startDump(ctx context.Context) {
	if _, err := p.rotationLock(ctx); err != nil {
		return
	}
	line := p.dumpLine(p.firstDumpTry())
	p.dumper.early = inBackground(ctx, func(ctx context.Context) (output, error) {
		out, err := p.run(ctx, line.command, line.how)
		p.tidyAfter(ctx, line, err)
		return out, err
	})
}

// takeEarlyDump returns what startDump read, unless that failed or has grown old.
func (p *Phone) takeEarlyDump(ctx context.Context) (out output, took time.Duration, ok bool) {
	const fresh = 500 * time.Millisecond
	early := p.dumper.early
	if p.dumper.early = nil; early == nil {
		return output{}, 0, false
	}
	out, err := early.wait(ctx)
	return out, early.ended.Sub(early.began), err == nil && time.Since(early.ended) < fresh
}

// dropEarlyDump ends a dump that no look has taken.
func (p *Phone) dropEarlyDump(ctx context.Context) {
	if early := p.dumper.early; early != nil {
		early.cancel()
		p.takeEarlyDump(ctx)
		_ = p.restoreRotation(ctx, *p.dumper.lock) // the caller's next command meets any fault
	}
}
