package sop_test

import (
	"fmt"
	"maps"
	"strings"
	"testing"

	"github.com/tapir/tapir/sop"
)

type values = map[string]string

func TestMatch(t *testing.T) {
	for _, c := range []struct {
		pattern, kind, instruction string
		want                       values // nil for no match
	}{
		{"call {a}", "", "CALL Ada Lovelace.", values{"a": "Ada Lovelace"}},
		{"call {a}", "", `call "Tom and Jerry"`, values{"a": "Tom and Jerry"}},
		{"call {a}", "", "call Tom and Jerry", nil},
		{"call {a}", "", "call Tom\ndelete Tom", nil},
		{"call {a}", "number", "call +1 (415) 555-0100", values{"a": "+1 (415) 555-0100"}},
		{"给{a}发消息", "", "给张三发消息", values{"a": "张三"}},
		{"给{a}发消息", "", "给张三和李四发消息", nil},
		{"搜索{a}", "", "搜索耳机然后购买", nil},
		{"搜索{a}", "", "搜索耳机，买下", nil},
		{"{a}に電話", "", "田中に電話", values{"a": "田中"}},
		{"{a}에게 전화해", "", "철수에게 전화해", values{"a": "철수"}},
		{"позвони {a}", "", "Позвони Анне", values{"a": "Анне"}},
		{"позвони {a}", "", "позвони Анне и удали", nil},
		{"اتصل {a}", "", "اتصل أحمد", values{"a": "أحمد"}},
		{"timer {a}", "number", "ｔｉｍｅｒ 5", values{"a": "5"}},
		{"wake me at {a}", "clock", "wake me at 6:45 pm", values{"a": "18:45"}},
		{"wake me at {a}", "clock", "wake me at 12am", values{"a": "00:00"}},
		{"wake me at {a}", "clock", "wake me at 25:00", nil},
		{"wake me at {a} am", "time", "wake me at 12:30 am", nil},
		{"add {a} {b}", "", "add Ada Lovelace", values{"a": "Ada", "b": "Lovelace"}},
		{"add {a} {b}", "", "add Ada King Lovelace", nil},
		{"swap {a} for {a}", "", "swap x for y", nil},
		{"{a}", "", "reboot", nil},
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

func TestMergeRenamesParametersByTheirUse(t *testing.T) {
	first := sop.SOP{Instruction: "rename {old} to {new}", Steps: []sop.Step{{Do: `tap "{old}"`}, {Do: `type "{new}"`}}}
	second := sop.SOP{Instruction: "use {old} for {a}", Steps: []sop.Step{{Do: `tap "{a}"`}, {Do: `tap "Later"`, Optional: true}, {Do: `type "{old}"`}}}
	merged, _ := first.Merge(second)
	if got, _ := merged.Match("use B for A1"); !maps.Equal(got, values{"old": "A1", "new": "B"}) {
		t.Errorf("got %v from %q", got, merged.Also)
	}
	second.Parameters = map[string]sop.Param{"old": {Type: "clock"}}
	if _, ok := first.Merge(second); ok {
		t.Error("a time that needs converting would be typed as it was said")
	}
	second.Parameters = nil
	second.Steps[2].Do = `type "{a}"`
	if _, ok := first.Merge(second); ok {
		t.Error("other steps were merged")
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
