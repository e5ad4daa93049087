package agent

import (
	"github.com/tapir/tapir/highlevel"
	"github.com/tapir/tapir/lowlevel"
	"github.com/tapir/tapir/privacy"
)

func maskPlanner(p highlevel.Planner, m *privacy.Mask) highlevel.Planner { panic("unwritten") }

func maskActor(a lowlevel.Actor, m *privacy.Mask) lowlevel.Actor { panic("unwritten") }
