// Miniwob runs Tapir on MiniWoB++, in Chromium as a virtual phone's display, and
// scores each task by its page's own reward. Input is by touch, so pages that
// listen only for a mouse's drag can't be solved.
//
//	go run ./internal/test/miniwob -model PROVIDER:NAME -seeds 1,2 [TASK...]
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"strconv"
	"strings"
	"syscall"

	"github.com/tapir/tapir/internal/test/webview"
)

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := run(ctx)
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "miniwob:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context) error {
	s := suite{out: os.Stdout}
	flag.StringVar(&s.pages, "pages", os.Getenv(pagesVariable), "the `folder` of the tasks' pages: html/miniwob in PyPI's miniwob")
	flag.StringVar(&s.options.Model, "model", "", "the planner's and the actor's `model`; without one, only SOPs run")
	flag.StringVar(&s.options.Home, "home", "", "Tapir's `folder`, for its config, journal and SOPs (default: a temporary one)")
	flag.StringVar(&s.options.Memory, "memory", "off", "on to learn SOPs and replay them, read to only replay them, or off")
	flag.IntVar(&s.parallel, "parallel", 8, "how many episodes run side by side")
	flag.IntVar(&s.actions, "actions", budget, "the most actions in an episode")
	flag.BoolVar(&s.stopAtEnd, "stop-at-end", false, "stop a run once its page has given a reward, as AndroidWorld does; it then makes no claim, and learns nothing")
	flag.StringVar(&s.logs, "logs", "", "write each episode's steps, actions and screens to a file in this `folder`")
	seedList := flag.String("seeds", "1", "the seeds, with commas between; each is finished before the next begins")
	flag.Parse()

	var seeds []int
	for word := range strings.SplitSeq(*seedList, ",") {
		seed, err := strconv.Atoi(word)
		if err != nil {
			return fmt.Errorf("the seed %q is not a whole number", word)
		}
		seeds = append(seeds, seed)
	}
	if s.pages == "" {
		return errors.New("no pages: give -pages, or set " + pagesVariable + " as .ci/tools/miniwob.sh does")
	}
	if s.parallel < 1 {
		return errors.New("-parallel must be at least 1")
	}
	tasks := flag.Args()
	if len(tasks) == 0 {
		tasks = allTasks()
	}
	if s.options.Home == "" {
		home, err := os.MkdirTemp("", "miniwob")
		if err != nil {
			return err
		}
		defer os.RemoveAll(home)
		s.options.Home = home
	}

	chromium, err := exec.LookPath("chromium")
	if err != nil {
		return err
	}
	if s.browser, err = webview.Launch(chromium); err != nil {
		return err
	}
	defer s.browser.Close()
	return s.run(ctx, tasks, seeds)
}
