package phone

import (
	"cmp"
	"context"
	"strconv"
	"strings"
	"time"
)

// Info is what a phone says about itself.
type Info struct {
	Serial, Model, Build, Locale string
	API                          int
	Emulator                     bool // an emulator or a virtual phone
	Now                          time.Time
}

// Info reads the phone's build, clock and locale.
func (p *Phone) Info(ctx context.Context) (Info, error) {
	age := time.Since(p.opened)
	if age > 5*time.Second { // the first run follows Open at once, and needn't ask again
		return p.readInfo(ctx)
	}
	info := p.info
	info.Now = info.Now.Add(age)
	return info, nil
}

func (p *Phone) readInfo(ctx context.Context) (Info, error) {
	properties := []string{
		"ro.product.model", "ro.build.fingerprint", "ro.build.version.sdk",
		"persist.sys.locale", "ro.product.locale", "ro.kernel.qemu", "ro.boot.qemu",
	}
	out, err := p.query(ctx, "getprop "+strings.Join(properties, "; getprop ")+"; date '+%s %z'")
	if err != nil {
		return Info{}, err
	}
	lines := make([]string, len(properties)+1)
	copy(lines, strings.Split(strings.ReplaceAll(string(out.Stdout), "\r", ""), "\n"))
	api, _ := strconv.Atoi(lines[2])
	return Info{
		Serial: p.link.serial, Model: lines[0], Build: lines[1], API: api, Locale: cmp.Or(lines[3], lines[4]),
		Emulator: lines[5] == "1" || lines[6] == "1", Now: parseClock(lines[7]),
	}, nil
}

// parseClock reads "1700000000 +0530". This computer's clock stands in for one that can't be read.
func parseClock(line string) time.Time {
	epoch, offset, _ := strings.Cut(line, " ")
	seconds, err := strconv.ParseInt(epoch, 10, 64)
	if err != nil {
		return time.Now()
	}
	now := time.Unix(seconds, 0)
	if zone, err := time.Parse("-0700", offset); err == nil {
		_, east := zone.Zone()
		return now.In(time.FixedZone(offset, east))
	}
	return now
}
