// Package leaks_test searches whole homes for what must not be kept.
package leaks_test

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/tapir/tapir/agent"
	"github.com/tapir/tapir/internal/config"
	"github.com/tapir/tapir/internal/config/policy"
	"github.com/tapir/tapir/internal/erase"
	"github.com/tapir/tapir/internal/journal"
	"github.com/tapir/tapir/internal/present"
	"github.com/tapir/tapir/internal/report"
	"github.com/tapir/tapir/internal/sim/apps"
	"github.com/tapir/tapir/internal/sim/simtest"
	"github.com/tapir/tapir/internal/test/modeltest"
	"github.com/tapir/tapir/internal/test/testenv"
	"github.com/tapir/tapir/models"
)

const (
	password = "otter4-Lantern"
	signIn   = "sign in to Bank as sam with password " + password
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func plan(status, evidence string, subgoals ...string) string {
	data, _ := json.Marshal(map[string]any{"status": status, "evidence": evidence, "subgoals": subgoals})
	return string(data)
}

func signInPlans() []string {
	return []string{
		plan("act", "", "open Bank"), plan("act", "", `type "sam" into "Username"`, `type "{{secret:password}}" into "Password"`),
		plan("act", "", `tap "Sign in"`), plan("done", "Balance"),
	}
}

func bankPhone(t *testing.T) *simtest.Phone {
	p := simtest.New(t)
	p.Apps.Edit(func(s *apps.State) { s.Bank.SignedIn, s.Bank.Password = false, password })
	return p
}

func options(dir, server, serial string, model modeltest.Script) agent.Options {
	return agent.Options{
		Home: dir, Server: server, Device: serial, Reviewer: "none", Allow: policy.AllKinds(),
		Own: agent.Parts{Model: model, Traits: models.Traits{Name: "remote"}},
	}
}

func openStore(t *testing.T, dir string) *journal.Store {
	store, err := journal.Open(t.Context(), dir, config.Screenshots{})
	check(t, err)
	t.Cleanup(func() { store.Close() })
	return store
}

// TestMain also serves as the process that is killed. It prints each event and each request.
func TestMain(m *testing.M) {
	place := strings.Split(os.Getenv("TAPIR_TEST_VICTIM"), "\n")
	if len(place) != 3 {
		os.Exit(m.Run())
	}
	out, say := json.NewEncoder(os.Stdout), modeltest.Say(signInPlans()...)
	a, err := agent.Open(context.Background(), options(place[0], place[1], place[2], func(r modeltest.Request) modeltest.Reply {
		_ = out.Encode(r.Prompt)
		return say(r)
	}))
	if err == nil {
		_, err = a.Run(context.Background(), agent.Task{Instruction: signIn, OnEvent: func(e agent.Event) { _ = out.Encode(e) }})
	}
	if err != nil {
		panic(err)
	}
}

// signInUntil kills the run after so many lines, and returns all that it printed.
func signInUntil(t *testing.T, dir string, p *simtest.Phone, lines int, delay time.Duration) (printed []string) {
	cmd := exec.CommandContext(t.Context(), os.Args[0])
	cmd.Env, cmd.Stderr = append(os.Environ(), "TAPIR_TEST_VICTIM="+dir+"\n"+p.Addr+"\n"+p.Serial), os.Stderr
	out, err := cmd.StdoutPipe()
	check(t, err)
	check(t, cmd.Start())
	for read := bufio.NewScanner(out); read.Scan(); {
		if printed = append(printed, read.Text()); len(printed) == lines {
			time.Sleep(delay)
			_ = cmd.Process.Kill() // it may just have ended
		}
	}
	_ = cmd.Wait()
	return printed
}

func TestASignInThatIsKilledAnywhereLeavesItsPasswordNowhere(t *testing.T) {
	whole := bankPhone(t)
	events := len(signInUntil(t, t.TempDir(), whole, 0, 0))
	if !whole.Apps.State().Bank.SignedIn {
		t.Fatal("the sign-in doesn't work when it is left alone")
	}
	const kills = 10
	random := rand.New(rand.NewPCG(17, 17))
	for i := range kills {
		lines, delay := 1+(i*events+random.IntN(events))/kills, time.Duration(random.IntN(3000))*time.Microsecond
		t.Run(fmt.Sprint("after line ", lines), func(t *testing.T) {
			t.Parallel()
			dir, p := t.TempDir(), bankPhone(t)
			kept := map[string]string{"events and requests": strings.Join(signInUntil(t, dir, p, lines, delay), "\n")}
			kept["home"] = testenv.EveryByte(t, dir)

			store := openStore(t, dir)
			killed, err := store.Run(t.Context(), "last")
			check(t, err)
			for _, unredacted := range []bool{true, false} {
				run, err := report.Load(t.Context(), store, killed.ID, report.Options{Home: dir, Unredacted: unredacted})
				check(t, err)
				var page strings.Builder
				check(t, run.HTML(&page))
				kept["reports"] += page.String()
			}

			next := simtest.New(t)
			a, err := agent.Open(t.Context(), options(dir, next.Addr, next.Serial, func(r modeltest.Request) modeltest.Reply {
				kept["later requests"] += r.Prompt
				return modeltest.Reply{Text: plan("give_up", "")}
			}))
			check(t, err)
			defer a.Close()
			earlier := present.Conversation{{Run: killed.ID}}.Recap(t.Context(), store)
			_, err = a.Run(t.Context(), agent.Task{Instruction: "and what now?", Earlier: earlier})
			check(t, err)

			for place, text := range kept {
				if strings.Contains(text, "otter4") || strings.Contains(text, "Lantern") {
					t.Errorf("the password is in the %s", place)
				}
				if !strings.Contains(text, "sign in to Bank") && place != "events and requests" {
					t.Errorf("the search of the %s misses even the instruction", place)
				}
			}
			check(t, erase.Runs(t.Context(), dir, store, killed.ID)) // a killed run is not live
		})
	}
}
