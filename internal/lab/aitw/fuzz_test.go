package aitw

import (
	"encoding/json"
	"image"
	"image/png"
	"os"
	"path/filepath"
	"testing"
)

func FuzzAnAITZStepReadsOnlyTheImageBesideIt(f *testing.F) {
	dir := f.TempDir()
	file, err := os.Create(filepath.Join(dir, "a.png"))
	if err != nil {
		f.Fatal(err)
	}
	if err := png.Encode(file, image.NewGray(image.Rect(0, 0, 4, 8))); err != nil || file.Close() != nil {
		f.Fatal(err)
	}
	f.Add(`{"episode_id":12345678901234567890,"image_path":"x\\a.png","result_action_type":4,"result_touch_yx":"[0.5,0.5]",` +
		`"result_lift_yx":[0.1,0.5],"ui_positions":"[[1,1,2,2]]","ui_text":"[\"a\"]","ui_types":["TEXT"]}`)
	f.Fuzz(func(t *testing.T, text string) {
		var z aitzStep
		if json.Unmarshal([]byte(text), &z) != nil {
			return
		}
		if s, err := z.step(dir); err == nil && s.Size != image.Pt(4, 8) {
			t.Errorf("got %+v", s)
		}
	})
}
