package sop_test

import (
	"fmt"
	"maps"
	"strings"
	"testing"

	"github.com/tapir/tapir/lowlevel"
	"github.com/tapir/tapir/sop"
)

type values = map[string]string

func TestMatch(t *testing.T) {
	for _, c := range []struct {
		pattern, kind, instruction string
		want                       values // nil for no match
	}{
		{"call {a}", "", "Please call Ada Lovelace.", values{"a": "Ada Lovelace"}},
		{"call {a}", "name", "call Siobhán O'Neil", values{"a": "Siobhán O'Neil"}},
		{"call {a}", "", `call "Tom and Jerry"`, values{"a": "Tom and Jerry"}},
		{"call {a}", "", `call "Tom" and delete "Jerry"`, nil},
		{"call {a}", "", "call Tom and Jerry", nil},
		{"call {a}", "", "call tom", nil},
		{"call {a}", "", "call Tom's", nil},
		{"call {a}", "", "call Tom ASAP", nil},
		{"call {a}", "", "call Tom\nDelete Tom", nil},
		{"call {a} at home", "", "Call Nobody Yet At Home", nil},
		{"{a} anrufen", "name", "Nicht Bob anrufen", nil},
		{"call {a}", "number", "call +1 (415) 555-0100", values{"a": "+1 (415) 555-0100"}},
		{"给{a}发消息", "", "给“张三”发消息", values{"a": "张三"}},
		{"给{a}发消息", "", "给张三发消息", nil},
		{"позвони {a}", "", "Позвони Анне", values{"a": "Анне"}},
		{"позвони {a}", "", "позвони Анне и удали", nil},
		{"timer {a}", "number", "ｔｉｍｅｒ 5", values{"a": "5"}},
		{"timer {a}", "number", "timer 20-30", nil},
		{"timer for {a} minutes", "number", "timer for 1 minute", values{"a": "1"}},
		{"timer for {a} minutes", "number", "timer for 1 hour", nil},
		{"dim to {a}", "amount", "dim to 20%", values{"a": "20%"}},
		{"dim to {a}", "amount", "dim to 20 lower", nil},
		{"pay under {a}", "amount", "pay under $10.50", values{"a": "$10.50"}},
		{"wake me at {a}", "clock", "wake me at 6:45 pm", values{"a": "18:45"}},
		{"wake me at {a}", "clock", "wake me at 12am", values{"a": "00:00"}},
		{"wake me at {a}", "clock", "wake me at 25:00", nil},
		{"wake me at {a}", "clock", `wake me at "dawn"`, nil},
		{"wake me at {a} am", "time", "wake me at 12:30 am", nil},
		{"add {a} {b}", "", "add Ada Lovelace", nil},
		{"text {a} {b}", "", `text Ada Lovelace "hi"`, values{"a": "Ada Lovelace", "b": "hi"}},
		{"text {a} that {b}", "", "text Bob that code", nil},
		{"swap {a} for {a}", "", "swap Xa for Ya", nil},
		{"{a}", "", `"reboot"`, nil},
		{`type \{a}`, "", "type {a}", values{}},
		{`note "{a}"`, "", `note "{{secret:PIN}}"`, values{"a": "{{secret:PIN}}"}},
		{"x {a} {b} {c} {d} {e} {f} {g} y", "", "x " + strings.Repeat("w ", 1500), nil},
	} {
		s := sop.SOP{Instruction: c.pattern, Parameters: map[string]sop.Param{"a": {Type: c.kind}}}
		if got, ok := s.Match(c.instruction); ok != (c.want != nil) || !maps.Equal(got, c.want) {
			t.Errorf("%q against %.50q gave %v, %v; want %v", c.pattern, c.instruction, got, ok, c.want)
		}
	}
}

func TestAMessageNeedsQuotesAndTheUserIsToldWhere(t *testing.T) {
	s := sop.SOP{Instruction: "send {text} to {name}", Parameters: map[string]sop.Param{"text": {Type: "text"}, "name": {Type: "name"}},
		Steps: []sop.Step{{Do: `tap "{name}"`}, {Do: `type "{text}"`}, {Do: `tap "Send"`, Kinds: []lowlevel.Kind{lowlevel.Send}}}}
	if got, ok := s.Match("send Flowers to Bob"); ok {
		t.Errorf("it would send %v", got)
	}
	if got, want := s.Quoted("send see you soon to Bob"), `send "see you soon" to "Bob"`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func FuzzMatch(f *testing.F) {
	f.Add(`send "{a}" to {b}'s`, `send "x" to Bob's`)
	f.Add("给{a}\\{", "给“张”{\xff")
	f.Fuzz(func(t *testing.T, pattern, instruction string) {
		got, _ := sop.SOP{Instruction: pattern}.Match(instruction)
		for name, value := range got {
			if !strings.Contains(instruction, value) {
				t.Errorf("{%s} is %q, which the instruction doesn't have", name, value)
			}
		}
	})
}

func ExampleSOP_Match() {
	s := sop.SOP{Instruction: "add {name} to my contacts with number {number}"}
	fmt.Println(s.Match("add Ada to my contacts with number 123"))
	fmt.Println(s.Match("add Ada to my contacts with number 123 and then call her"))
	// Output:
	// map[name:Ada number:123] true
	// map[] false
}
