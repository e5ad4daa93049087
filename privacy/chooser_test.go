package privacy

import (
	"testing"

	"github.com/tapir/tapir/internal/config/policy"
	"github.com/tapir/tapir/lowlevel"
)

var chooserApps = map[string]string{"com.example.bank": "Bank", "com.example.chat": "Chat", "com.example.notes": "Notes", "com.example.beta": "Notes Beta"}

func TestOnlyTheUserChoosesBetweenAnAppAndItsClone(t *testing.T) {
	byModel := func(row int) lowlevel.Action {
		a := tapRow(row)
		a.Origin.Model = true
		return a
	}
	o := Options{Apps: chooserApps, Allow: policy.AllKinds()}
	makers := page("com.vivo.doubleinstance", "Open with", "[#first]", "[#second]")
	androids := page("com.android.intentresolver", "Open with", "(Chat)", "(Chat (clone))", "(Notes)", "(Notes Beta)")
	newBench(t, makers, o).refuses(byModel(1), "different accounts")
	newBench(t, androids, o).refuses(byModel(2), "different accounts")
	newBench(t, androids, o).passes(byModel(3))
	newBench(t, androids, o).passes(tapRow(2))
}

func TestAChooserDoesNotLeadToAnAppThatIsOffLimits(t *testing.T) {
	o := Options{Apps: chooserApps, Allow: policy.AllKinds(), Home: policyHome(t, "off_limits: [Bank]")}
	chooser := page("com.vivo.doubleinstance", "Open with", "(Bank)", "(Ⅱ·Bank)", "(Notes)")
	newBench(t, chooser, o).refuses(tapRow(1), "off limits")
	newBench(t, chooser, o).refuses(tapRow(2), "off limits")
	newBench(t, chooser, o).passes(tapRow(3))
}

func TestAnotherAppsNameDoesNotHideAChoosersEntryThatIsOffLimits(t *testing.T) {
	apps := map[string]string{"a.chat": "Chat", "b.chat": "Chat", "a.notes": "Notes", "a.beta": "Notes Beta", "a.contacts": "Contacts"}
	o := Options{Apps: apps, Allow: policy.AllKinds(), Home: policyHome(t, "off_limits: [b.chat, a.notes]")}
	chooser := page("com.android.intentresolver", "Open with", "(Chat)", "(Notes, Share with contacts)", "(Notes Beta)")
	newBench(t, chooser, o).refuses(tapRow(1), "off limits")
	newBench(t, chooser, o).refuses(tapRow(2), "off limits")
	newBench(t, chooser, o).passes(tapRow(3))
}
